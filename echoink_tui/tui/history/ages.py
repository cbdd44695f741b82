"""How long ago something happened, in few cells."""

import time
from datetime import datetime

from echoink_tui.i18n import _


def age(moment: float) -> str:
    minutes = int(time.time() - moment) // 60
    if minutes < 1:
        return _("just now")
    if minutes < 60:
        return _("{count} min ago").format(count=minutes)
    if minutes < 24 * 60:
        return _("{count} h ago").format(count=minutes // 60)
    return f"{datetime.fromtimestamp(moment):%Y-%m-%d}"
