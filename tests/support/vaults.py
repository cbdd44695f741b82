"""A generated vault with the shape of a large community one: few folders, two of them huge."""

import random

PEOPLE, PLUGINS, GUIDES = "01 - Community", "02 - Community Expansions", "04 - Guides & Courses"
_SHARES = {
    f"{PEOPLE}/People": 0.41,
    f"{PLUGINS}/All/Plugins": 0.46,
    f"{PLUGINS}/All/Themes": 0.07,
    f"{GUIDES}/Guides, for all": 0.03,
    "05 - 概念": 0.03,
}


def generate_vault(root, notes=6_500, seed=1):
    chance = random.Random(seed)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 9))) for _ in range(3000)]
    lines = [" ".join(chance.choices([*words, *["the"] * 200], k=25)) for _ in range(2000)]
    for folder, share in _SHARES.items():
        (root / folder).mkdir(parents=True)
        for number in range(int(notes * share)):
            name = f"{'🗂️ ' * (number % 50 == 0)}{chance.choice(words)} {number}"
            text = "\n\n".join([f"# {name}", *chance.choices(lines, k=chance.randint(2, 20))])
            (root / folder / f"{name}.md").write_bytes(f"---\ntags: [seed]\n---\n{text}\n".encode())
    (root / GUIDES / "picture.png").write_bytes(chance.randbytes(200_000))
    (root / GUIDES / "empty").mkdir()
