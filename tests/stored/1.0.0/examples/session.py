import percuss

model = """
percuss: 1
gravity: [0, 0, -9.81]
nodes: [{name: ball, mass: 1, position: [0, 0, 1]}]
planes: [{name: floor, point: [0, 0, 0], normal: [0, 0, 1], restitution: 0.8}]
"""
with percuss.Session(model, results="drop") as session:
    for step in range(1, 1001):
        reply = session.step(step, 1e-3, force=[[0, 0, 0]])
        for impact in reply.impacts:
            print(f"{impact.node} hits {impact.other} at {impact.time:.4f} s")

results = percuss.load_results("drop")
print(f"rebound to {results.position('ball')[results.t > 0.5, 2].max():.2f} m")
