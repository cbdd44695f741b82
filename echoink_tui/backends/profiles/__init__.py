"""The agents that EchoInk knows. Each module says how one of them is held to a level."""
