"""The moods that the diary knows by name. Any other word is kept as a mood of the user's own."""

import unicodedata

from echoink_tui.i18n import N_, _
from echoink_tui.plaintext import folded

MOODS = {
    "happy": N_("Happy"),
    "grateful": N_("Grateful"),
    "calm": N_("Calm"),
    "tired": N_("Tired"),
    "sad": N_("Sad"),
    "anxious": N_("Anxious"),
    "angry": N_("Angry"),
}
_CHINESE = {
    "开心": "happy",
    "快乐": "happy",
    "感恩": "grateful",
    "感激": "grateful",
    "平静": "calm",
    "疲惫": "tired",
    "难过": "sad",
    "焦虑": "anxious",
    "生气": "angry",
    "愤怒": "angry",
}


def searchable(text: str) -> str:
    """Like `folded`, but left decomposed: composing Chinese text again is most of the cost."""
    return unicodedata.normalize("NFKD", text).casefold()


def mood_named(name: str) -> str:
    word = " ".join(folded(name).split())
    return _CHINESE.get(word, word)


def mood_label(mood: str) -> str:
    return _(MOODS[mood]) if mood in MOODS else mood
