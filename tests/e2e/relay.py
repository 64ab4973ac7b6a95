"""Passes messages between a client and a server, and loses some of them."""

import threading

import zmq


class Relay:
    """`lose` holds pairs of a direction, "request" or "reply", and a count from 1."""

    def __init__(self, endpoint, server, lose):
        self.endpoint = endpoint
        self.lose = set(lose)
        self.front = zmq.Context.instance().socket(zmq.ROUTER)
        self.back = zmq.Context.instance().socket(zmq.DEALER)
        self.front.bind(endpoint)
        self.back.connect(server)
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self.run)
        self.thread.start()

    def run(self):
        counts = {"request": 0, "reply": 0}
        client = None
        while not self.stopping.is_set():
            for socket in zmq.select([self.front, self.back], [], [], 0.05)[0]:
                *route, message = socket.recv_multipart()
                direction = "request" if route else "reply"
                client = route or client
                counts[direction] += 1
                if (direction, counts[direction]) in self.lose:
                    self.lose.remove((direction, counts[direction]))
                elif route:
                    self.back.send(message)
                else:
                    self.front.send_multipart([*client, message])

    def close(self):
        self.stopping.set()
        self.thread.join()
        self.front.close(0)
        self.back.close(0)
