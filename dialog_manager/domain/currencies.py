"""Currencies by their ISO 4217 codes: how they are written, and what people call them."""

import re
from collections.abc import Sequence

# A code, its signs, then its names. Of those that share a sign or a name, the first is the one meant.
_TABLE = """
GBP £: pound, quid | USD $ US$: dollar, buck, US dollar | EUR €: euro | JPY ¥ JP¥ ￥ 円: yen
INR ₹ Rs: rupee, Indian rupee | CHF Fr SFr: franc, Swiss franc | CNY CN¥ RMB 元: yuan, renminbi
CAD C$ CA$: dollar, Canadian dollar | AUD A$ AU$: dollar, Australian dollar | BRL R$: reais | THB ฿: baht
NZD NZ$: dollar, New Zealand dollar | HKD HK$: dollar, Hong Kong dollar | SGD S$: dollar, Singapore dollar
TWD NT$: dollar, Taiwan dollar | MXN MX$: peso, Mexican peso | PHP ₱: peso, Philippine peso
RUB ₽ руб: rouble, ruble | TRY ₺ TL: lira | ILS ₪: shekel | VND ₫: dong | UAH ₴ грн: hryvnia | NGN ₦: naira
DKK: krone, kroner, Danish kroner | NOK: krone, kroner, Norwegian kroner | SEK: krona, kronor, Swedish kronor
PLN zł: zloty | CZK Kč: koruna | HUF: forint | ZAR: rand | AED: dirham | SAR: riyal | IDR Rp: rupiah
MYR RM: ringgit | KRW ₩: Korean won
"""
_OTHERS = """
AFN AMD ANG AOA ARS AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BSD BTN BWP BYN BZD CDF CLP COP CRC CVE DJF
DOP DZD EGP ERN ETB FJD GEL GHS GIP GMD GNF GTQ GYD HNL HTG IQD IRR ISK JMD JOD KES KGS KHR KMF KWD KYD KZT
LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MZN NAD NIO NPR OMR PAB PEN PGK PKR PYG
QAR RON RSD RWF SBD SCR SDG SLE SRD SSP SYP SZL TJS TMT TND TTD TZS UGX UYU UZS VES VUV WST XAF XCD XOF XPF
YER ZMW
"""
_ROWS = [
    (*written.split(maxsplit=1), "", names)
    for written, _, names in (entry.partition(":") for entry in re.split(r"[|\n]", _TABLE.strip()))
]
_SIGNS = {row[0]: row[1].split() for row in _ROWS}
NAMES = {row[0]: [name.strip() for name in row[-1].split(",")] for row in _ROWS}
_CODES = {word.lower(): code for code, signs in _SIGNS.items() for word in (code, *signs)}
_CODES |= {code: code for code in _OTHERS.split()}  # in small letters, some of these are words
SYMBOLS = "$£€¥₹₩₽₺₪฿₱₫₴₦"


def currency(written: str) -> str | None:
    """The code for a sign or a code. Of two, as in `$ CAD`, the last says more."""
    codes = [_CODES.get(word) or _CODES.get(word.lower().rstrip(".")) for word in written.split()]
    return codes[-1] if codes and all(codes) else None


def called(words: str) -> Sequence[str]:
    """The currencies that someone may mean by a name, a sign or a code, the likeliest first."""
    said = {words.lower(), words.lower().removesuffix("s")}
    named = [code for code, names in NAMES.items() if not said.isdisjoint(map(str.lower, names))]
    if code := currency(words.upper()) or currency(words):
        return called("dollar") if words == "$" else [code]
    return named


def sign_of(code: str) -> str:
    """What stands before an amount, as `£` and `R$` do; or else the code, which stands after it."""
    return next((sign for sign in _SIGNS.get(code, ())[:1] if sign[-1] in SYMBOLS), code)


def spoken(code: str, several: bool) -> str:
    """The name that tells it from its namesakes: "dollars", "Canadian dollars", "yen"."""
    name = next(name for name in NAMES[code] if called(name)[0] == code)
    return name + "s" * (several and not name.endswith(("yen", "yuan", "reais", "baht", "won", "dong", "a")))
