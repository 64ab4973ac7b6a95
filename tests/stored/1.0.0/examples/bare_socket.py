import msgpack
import zmq

socket = zmq.Context().socket(zmq.REQ)
socket.rcvtimeo = 20000
socket.linger = 0
socket.connect("ipc://percuss.sock")


def call(**request):
    socket.send(msgpack.packb(request))
    reply = msgpack.unpackb(socket.recv())
    if not reply["ok"]:
        raise RuntimeError(reply["error"]["message"])
    return reply


model = "{percuss: 1, nodes: [{name: a, mass: 2, position: [0, 0, 0]}]}"
session = call(op="open", version=1, model=model, force=[4, 0, 0])["session"]
for step in range(1, 101):
    reply = call(op="step", session=session, step=step, h=0.01, force=[4, 0, 0])
print(f"x = {reply['position'][0]:.3f} m")
call(op="close", session=session)
