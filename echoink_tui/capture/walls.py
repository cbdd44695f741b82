"""Tells a login or verification page from an article, also from one that is about them."""

import re

from echoink_tui.capture.sources import CaptureError
from echoink_tui.i18n import _

# A wall says little. Anything longer is an article, whatever forms stand around it.
_WALL_BYTES = 700
_FORM_PAGE_BYTES = 250
_VERIFY_WORDS = re.compile(
    r"just a moment|checking (?:your browser|if the site)|attention required|unusual traffic"
    r"|(?:verify|verifying|confirm|prove) (?:that )?you(?: a|['’])re (?:a )?(?:human|not a)"
    r"|are you a (?:robot|human)|(?:complete|solve|enter) the (?:captcha|security check)"
    r"|环境异常|完成验证|安全验证|人机验证|输入验证码|访问过于频繁",
    re.IGNORECASE,
)
_VERIFY_WIDGET = re.compile(
    r"""(?:class|id|src|name)=["'][^"']{0,200}(?:captcha|turnstile|challenge-(?:form|platform))""",
    re.IGNORECASE,
)
_LOGIN_WORDS = re.compile(
    r"(?:sign|log) ?in (?:is required|to (?:continue|read|view|see|access))|login required"
    r"|(?:please|must|need to) (?:sign|log) ?in|请先?登录|登录后|扫码登录|请在微信客户端打开"
    r"|ログインしてください",
    re.IGNORECASE,
)
_LOGIN_TITLE = re.compile(r"\b(?:sign|log) ?(?:in|on)\b|登录|登入|ログイン", re.IGNORECASE)
_REMOVED_WORDS = re.compile("该内容已被发布者删除|此内容因违规无法查看|此帐号已被屏蔽|链接已过期")
_NEEDS_SCRIPT = re.compile(r"enable javascript|^loading\W*$|^redirecting\W*$", re.IGNORECASE)


def check_for_wall(url: str, title: str, text: str, html: str, asks_for_password: bool) -> None:
    size = len(text.encode())
    words = f"{title} {text}" if size < _WALL_BYTES else ""
    only_a_form = size < _FORM_PAGE_BYTES
    if _VERIFY_WORDS.search(words) or (only_a_form and _VERIFY_WIDGET.search(html)):
        cause = _("{url} shows a verification or CAPTCHA page instead of an article.")
    elif _LOGIN_WORDS.search(words) or (
        asks_for_password
        and (only_a_form or (size < 4 * _WALL_BYTES and _LOGIN_TITLE.search(title)))
    ):
        cause = _("{url} shows a login page instead of an article.")
    elif _REMOVED_WORDS.search(words):
        raise CaptureError(
            _("The article at {url} has been removed.").format(url=url), _("Check the address.")
        )
    elif only_a_form and _NEEDS_SCRIPT.search(text):
        cause = _("{url} holds no article; it may need JavaScript.")
    else:
        return
    raise CaptureError(
        cause.format(url=url), _("Save it from your browser, and capture that file.")
    )
