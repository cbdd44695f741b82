"""Bounds the output of a tool that is kept with its turn."""

_CHARACTERS = 20_000


def clipped(output: str) -> str:
    half = _CHARACTERS // 2
    return output if len(output) <= _CHARACTERS else f"{output[:half]}\n[…]\n{output[-half:]}"
