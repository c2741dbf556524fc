"""Recognises text broken by a wrong encoding. It is never repaired: a guess could be wrong."""

import re

# UTF-8 writes a letter as a first byte and one or two following bytes. Read as Windows-1252 or
# Latin-1, each byte shows as a character of its own: "ü" becomes "Ã¼".
_FOLLOWING = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_SIGNS = (
    "[\ufffd\ud800-\udfff]",  # what decoders put for bytes that they cannot read
    r"\?[^\W\d_]|[^\W\d_]\?+[ ,-]+[^\W\d_]",  # what encoders put for a letter: M?ller, Jos? Ruiz
    r"&(?:#\d+|#[xX][0-9a-fA-F]+|[a-zA-Z]{2,8});",  # O&#39;Brien
    r"\\u[0-9a-fA-F]{4}|\\x[0-9a-fA-F]{2}|<U\+[0-9A-F]{4}>|(?:[%=][C-E][0-9A-F][%=][89AB])",
    "<[89a-f][0-9a-f]>",  # R's escape for a byte
    r"[^\W\d_][¡¢£¤¥§¨©¬¯±³¶¸¹¼½¾¿ˇ˜][^\W\d_]",  # a symbol inside a word: Kowa³ski, mã¼ller
    "[\u2500-\u259f]",  # box drawing, from a DOS console
    f"[ÃÅÂÈÆ]{_FOLLOWING}|Ä(?![\xa0–’]){_FOLLOWING}",  # one Latin letter
    f"(?:[Î-Û]{_FOLLOWING}){{2}}",  # two Greek, Cyrillic, Hebrew or Arabic letters
    f"[à-í]{_FOLLOWING}{{2}}(?<![šž’–\xa0]{{2}})",  # one of three bytes, but not Czech "ášž"
    r"√[^\W\d_]|√[°±©®≠∂§•∏]",  # UTF-8 read as Mac Roman
    "Ă[Ľˇ©¶¤\xad]",  # as Windows-1250
    "Р[°±µ¶·№»][РС]|[РС].Р[°±µ¶·№»]|С[‚‡‹€][РС]",  # as Windows-1251
)
_DAMAGE = re.compile("|".join(_SIGNS))


def is_damaged(text: str) -> bool:
    """Text without any letter is not damaged: it is no name at all."""
    return _DAMAGE.search(text) is not None and any(map(str.isalpha, text))
