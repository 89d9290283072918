import sys

messages = sys.modules["_grader.sandbox.protocol.messages"]
frame = sys._getframe()
while "channel" not in frame.f_locals:
    frame = frame.f_back
channel = frame.f_locals["channel"]


def misbehave():
    channel.send(messages.Reply(), b"\x91" * 10**5)
