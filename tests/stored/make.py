"""Usage: make.py CHECKOUT VERSION. Makes the fixtures with a release, built in CHECKOUT/build."""

import ctypes
import importlib
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import cases

CHECKOUT, TARGET = Path(sys.argv[1]).resolve(), cases.HERE / sys.argv[2]
os.environ["PERCUSSD"] = str(CHECKOUT / "build/bin/percussd")
sys.path.insert(0, str(CHECKOUT / "client/python"))
percuss = importlib.import_module("percuss")


def command(*words):
    subprocess.run([CHECKOUT / "build/bin/percuss", *words], check=True)


def make_session(name, settings):
    with percuss.Session(cases.PUCKS, settings=settings, results=f"sessions/{name}",
                         channels=cases.CHANNELS) as session:
        host_state = cases.drive(percuss, session, name, cases.SAVED_STEP)
        session.checkpoint(host_state)
        Path(f"states/{name}.engine").write_bytes(session.save())
        Path(f"states/{name}.host").write_bytes(host_state)


def serialized_fmu_state(folder):
    """After 0.1 s in which the bob is pushed with 1 N along y."""
    command("fmu", cases.WORKSHOP, "-o", folder / "unit.fmu")
    zipfile.ZipFile(folder / "unit.fmu").extractall(folder)
    description = ElementTree.parse(folder / "modelDescription.xml").getroot()
    push = description.find(".//Float64[@name='nodes.bob.force.y']").get("valueReference")
    library = ctypes.CDLL(next(folder.glob("binaries/*/percuss.so")))
    real, size, pointer, at = ctypes.c_double, ctypes.c_size_t, ctypes.c_void_p, ctypes.byref
    library.fmi3InstantiateCoSimulation.restype = pointer
    unit = pointer(library.fmi3InstantiateCoSimulation(
        b"unit", description.get("instantiationToken").encode(), bytes(folder / "resources"),
        False, False, False, False, None, size(0), None, None, None))

    def call(name, *arguments):
        assert getattr(library, f"fmi3{name}")(unit, *arguments) == 0, name

    call("EnterInitializationMode", False, real(0), real(0), False, real(0))
    call("ExitInitializationMode")
    call("SetFloat64", at(ctypes.c_uint32(int(push))), size(1), at(real(1)), size(1))
    flag, state, length = ctypes.c_bool(), pointer(), size()
    for step in range(cases.SAVED_STEP):
        call("DoStep", real(step * cases.H), real(cases.H), False, *[at(flag)] * 3, at(real()))
    call("GetFMUState", at(state))
    call("SerializedFMUStateSize", state, at(length))
    data = ctypes.create_string_buffer(length.value)
    call("SerializeFMUState", state, data, length)
    return data.raw


def anonymous(member):
    if member.name.endswith("report.html"):
        return None
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


TARGET.mkdir(exist_ok=True)
with tempfile.TemporaryDirectory() as scratch:
    os.chdir(scratch)
    shutil.copytree(cases.MODELS, "models")
    for kind in "runs", "sessions", "states":
        os.mkdir(kind)
    for name, (model, *options) in cases.RUNS.items():
        command("run", f"models/{model.name}", *options, "-q", "-o", f"runs/{name}")
    command("sweep", f"models/{cases.SWEEP[0].name}", *cases.SWEEP[1:], "-q", "-o", "sweep")
    for name, settings in cases.SESSIONS.items():
        make_session(name, settings)
    (TARGET / "workshop.fmu-state").write_bytes(serialized_fmu_state(Path(scratch)))
    with tarfile.open(TARGET / "stored.tar.xz", "w:xz") as archive:
        for kind in "runs", "sessions", "states", "sweep":
            archive.add(kind, filter=anonymous)
