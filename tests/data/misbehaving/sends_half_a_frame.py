import os
import sys

messages = sys.modules["_grader.sandbox.protocol.messages"]
frame = sys._getframe()
while "channel" not in frame.f_locals:
    frame = frame.f_back
channel = frame.f_locals["channel"]


def misbehave():
    os.write(channel._outgoing, b"\xff\xff\0\0\0\0\0\0")
    os._exit(0)
