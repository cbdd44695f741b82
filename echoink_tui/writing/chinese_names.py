"""Finds the names of people in Chinese text, which has neither capitals nor spaces to show them.

It would rather miss a name than take a word for one, so it wants a sign beside the surname.
"""

import re
from collections.abc import Iterator

# Surnames that seldom stand in ordinary words, with the words in which they do.
_PLAIN = (
    "(?:欧阳|司马|诸葛|上官|[刘赵吴郭郑冯邓曹彭袁潘蒋蔡魏吕沈姚崔谭廖贾邹邱邵薛]"
    "|(?<!行)李(?!子)|(?<![国女帝大魔霸之称为])王(?![国朝子后者牌位室道炸])|陈(?![述列旧设年皮])"
    "|杨(?![树柳梅桃])|(?<!徐)徐(?!徐))"
)
_SURNAME = (
    f"(?:{_PLAIN}|[张黄周孙胡朱高林何马罗梁宋谢韩唐许董萧肖程曾田杜叶苏卢丁姜范方石夏钟汪陆孔白"
    "秦江史顾侯孟龙万段雷钱汤尹黎易武乔贺赖龚金余熊郝毛戴莫严鲁])"
)
_GIVEN = "(?![的了和与及或在是说把被对给从到去也都就还又将已不没很要会让等们这那个些吗呢])[一-鿿]"
_TITLE = "(?:先生|女士|小姐|教授|老师|博士|医生|院士|律师|同学|同志|阿姨|师傅)"
_SAYS = "(?:说|表示|认为|指出|提出|写道|告诉|回忆)"
_ROLE = "(?:作者|记者|创始人|同事|朋友|名叫|CEO)[:：]? ?"
_END = f"(?!{_GIVEN})"

_NAME = re.compile(
    f"(?P<whole>{_SURNAME}(?:{_GIVEN}){{0,2}}?(?={_TITLE})"
    f"|{_PLAIN}(?:{_GIVEN}){{1,2}}?(?={_SAYS}))"
    f"|{_ROLE}(?P<introduced>{_SURNAME}(?:{_GIVEN}){{1,2}}?)(?={_END}|{_SAYS}|{_TITLE})"
    f"|(?P<familiar>[老小]{_PLAIN})"
    f"|(?P<bare>{_PLAIN}{_GIVEN})(?P<perhaps>{_GIVEN}{_END})?"
)


def chinese_names(text: str) -> Iterator[tuple[str, str]]:
    """Each as the letters that surely belong to it, and as it is best shown."""
    for found in _NAME.finditer(text):
        if found["bare"]:
            yield found["bare"], found[0]
        elif len(name := found["whole"] or found["introduced"] or found["familiar"]) > 1:
            yield name, name
        else:
            titled = text[found.start() : found.end() + 2]
            yield titled, titled
