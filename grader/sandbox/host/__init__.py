"""The grader's side of the sandbox: it pools containers, relays calls and keeps the time."""
