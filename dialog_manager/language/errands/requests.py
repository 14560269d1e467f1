"""Asking for an action or for a person, calling an action off, and saying yes or no to one."""

import re

from dialog_manager.acts import Act, Acts, Item
from dialog_manager.domain.actions import Action
from dialog_manager.language.errands.words import Words

_PERSON = (
    r"(?:(?:real|live|actual) (?:person|human|people)|human(?: being)?"
    r"|person|operator|agent|representative|advis[eo]r"
    r"|receptionist|reception|manager|supervisor|member of (?:your |the )?(?:staff|team)|staff(?: member)?"
    r"|some(?:one|body)(?: else| real)?|customer (?:service|support)|front desk|librarian)"
)
HANDOVER = (
    r"\b(?<!am i )(?:(?:speak|talk|chat)(?:ing)? (?:to|with)|(?:put|connect"
    r"|transfer|pass|hand) (?:me|us)(?: through| over| on)? (?:to|with))"
    rf" (?:an? |the |your )?{_PERSON}\b(?! (?:at|from|in) (?:the )?(?:hotel|restaurant|bar)| there)"
    r"|\b(?:get me|give me|i (?:want|need)|is there) (?:an? |the )(?:(?:real"
    r"|live|actual) (?:person|human)|human|operator)\b(?! \w)"
    r"|^\W*(?:an? )?(?:real person|human(?: being)?|operator"
    r"|agent|representative|customer service)(?:,? please)?\W*$"
    r"|\b(?:transfer me|put me through)\W*(?:please\W*)?$"
)
_VERBS = (
    r"book(?:ing)?|reserv(?:e|ations?|ing)|(?:squeez(?:e|ing)|fit(?:ting)?) (?:me|us) in|put (?:me|us) down",
    r"order(?:ing)?|buy|purchase",
    r"sign (?:me |us )?up|register|enrol+|join",
    r"appointments?|schedule",
)
_THINGS = {
    "table": "restaurant", "room": "hotel|guest", "hotel": "hotel", "train": "train", "taxi": "taxi",
    "ticket": "train|bus|flight|event|film|show", "seat": "train|bus|flight|restaurant", "flight": "flight",
    "cab": "taxi", "car": "car", "tour": "tour", "uber": "taxi",
}  # fmt: skip
_MUSING = (
    r"(?:(?:i|we)(?:'ve| have| had)?(?: already)? (?:got|have|had"
    r"|booked)|do(?:es)? (?:i|we|one|you) (?:need|have) to|(?:don'?t"
    r"|not|never|won'?t|without)(?: \w+){0,3}|no need (?:to|for a)"
    r"|(?:takes?|accepts?|needs?|requires?)|a|the|this|that|my|your|good|which|what|how (?:do|can) i)"
)
_CALL_OFF = (
    r"\b(?:cancel(?: (?:it|that|(?:the|my|our) \w+))?|never ?mind"
    r"|forget (?:it|that|about it|the \w+)|scrap that|leave it"
    r"|(?:don'?t|do not) (?:\w+ to )?(?:book|order|reserve"
    r"|bother)(?: (?:it|that|anything))?|changed my mind\W*$|stop\W*$)"
)
_AMEND = (
    r"\b(?:cancel\w*|chang(?:e|ing)|mov(?:e|ing)|amend|alter|modify|reschedule|rebook|update|postpone|switch"
    r"|push|call(?: it)? off|add|bring (?:it )?forward|can'?t (?:make it|come)|won't be (?:coming|able))\b"
)
_MADE = (
    r"\b(?:(?:i|we)(?:'ve| have| had)?(?: already| just)? (?:(?:got|have|had|made|placed) (?:an?|my|our) {0}"
    r"|booked|reserved|ordered)|(?:existing|earlier|previous|first|original|other|old) {0})\b"
)
_RECORD = r"(?:booking|reservation|order|appointment|table)"
INSTEAD = r"\b(?:make (?:it|that)|instead|actually|rather|meant?|should (?:be|have)|wrong)\b"
_ANOTHER = r"\b(?:another|also|second|again|as well|too|more table|new)\b"
AMEND = Act("cancel", (Item("made"),))
"""To change or cancel one that has been made, in this call or before it."""
_YES = (
    r"\b(?:yes|yeah|yep|yup|aye|sure|ok(?:ay)?|correct|exactly|absolutely|definitely|certainly|of course"
    r"|(?:that'?s|that is|all|quite) (?:all |quite )?(?:right|correct|fine|it|good|great|perfect|the one)"
    r"|perfect|great|lovely|brilliant|spot on|confirm(?:ed)?|go (?:ahead|for it|on then)|(?:please )?do it"
    r"|please do|sounds (?:good|great|right|fine)|that works|that'?ll do|alright|try again"
    r"|^\W*(?:right|fine|good|please)(?=\W*$))\b"
)
_NO = (
    r"\b(?:no|nope|nah|(?:(?:that'?s|that is|it'?s) )?(?:wrong|incorrect|(?:not"
    r"|isn'?t) (?:quite )?(?:right|correct|it|ok(?:ay)?|good)))\b(?! problem| worries)"
)
_HEDGE = (
    r"\b(?:not sure|unsure|i (?:think|guess|suppose)(?: so)?|maybe|perhaps|probably|possibly|wait"
    r"|hold on|hang on|one (?:moment|second)|let me (?:check|think|see)|don'?t know|not yet)\b"
)


class ActionCues:
    """The words by which callers ask for one action."""

    def __init__(self, action: Action, entity: str) -> None:
        self.action, section = action, action.section
        label = section.label or action.name.rpartition(".")[2].replace("_", " ")
        verbs = [
            verb
            for verb in _VERBS
            if re.search(rf"\b(?:{verb})\b", f"{action.name} {label}".replace("_", " "))
        ]
        own = " ".join([label, *section.aliases, *section.applies_to, action.task or "", entity]).lower()
        things = [thing for thing, homes in _THINGS.items() if re.search(rf"\b(?:{thing}|{homes})", own)]
        nouns = (
            "|".join(
                thing for thing in things if thing in ("table", "ticket", "seat") or f"a {thing}" in label
            )
            or "$^"
        )
        self._foreign = rf"\b(?:{'|'.join(thing for thing in _THINGS if thing not in things)})s?\b"
        self._phrases = "|".join(map(re.escape, [label, *section.aliases]))
        self._cue = (
            r"\b(?:(?:make|place|get|do) (?:me |us )?(?:an? |the "
            rf"|that )?)?(?:{'|'.join([self._phrases, *verbs])})\b"
            rf"(?: (?:me|us|it|that(?: one)?|this(?: one)?)\b)*(?: (?:an? |the |another )?(?:{nouns})s?\b)?"
            rf"|\b(?:an?|any) (?:free |spare )?(?:{nouns})s?\b|\b(?:{nouns})s?(?= for\b)"
        )
        self._thing = rf"\b(?:{nouns})s?\b"

    def take(self, words: Words) -> Acts:
        """Not "do I need to book?", "a good book" or "book me a taxi"."""
        for cue in words.each(self._cue):
            noun = re.match(r"booking|reservation|appointment", cue[0], re.IGNORECASE)
            musing = words.before(cue.start(), _MUSING)
            if musing and words.before(musing.start(), "can|could|may"):  # "could we have a table"
                musing = None
            if musing and not (noun and re.fullmatch(r"an? ", musing[0], re.IGNORECASE)):
                continue
            if words.after(cue.end(), rf"(?:\w+ ){{0,4}}{self._foreign}") and not words.mentions(self._thing):
                continue
            words.take(self._cue)
            words.take(self._thing)
            return (Act("perform", (Item(self.action.name),)),)
        return ()


def take_cancel(words: Words, is_open: bool, has_made: bool) -> Acts:
    """While inputs are collected a change is a correction, unless it is of one that they say was made."""
    made = words.find(_MADE.format(_RECORD))
    if made and (has_made or not is_open or re.search(_RECORD, made[0])):
        amends = bool(words.find(_AMEND))
    elif is_open:
        return (Act("cancel"),) if words.take(_CALL_OFF) else ()
    else:
        named = rf"{_AMEND} (?:\w+ ){{0,4}}(?:my|our|the|that|an?) {_RECORD}\b|\b(?:my|our) {_RECORD}\b"
        pointed = (
            rf"{_AMEND} (?:it|that|the (?:time|date|day|name|number))\b|\bcancel|can'?t (?:make it|come)"
        )
        amends = bool(words.find(_AMEND) and (words.find(named) or (has_made and words.find(pointed))))
    if amends:
        words.take(r"(?s).+")  # its day and its venue are those of the old one, and no wishes
    return (AMEND,) * amends


def has_one(words: Words) -> bool:
    """As in "I've got a table at eight"."""
    return words.mentions(_MADE.format(_RECORD))


def wants_another(words: Words) -> bool:
    return words.mentions(_ANOTHER)


def take_verdict(words: Words) -> Acts:
    """A yes with a hedge, a "but" or a question in it is only an acknowledgement."""
    hedged, no = words.take(_HEDGE), words.take(_NO)
    yes = words.take(_YES)
    if yes or no:
        words.take(r"\b(?:thanks?(?: you)?(?: (?:very|so) much)?|cheers|no (?:problem|worries))\b")
    if no:
        return (Act("negate"),)
    if hedged or (
        yes and words.mentions(r"\b(?:but|except|although|though|unless|if|before|first|not|don'?t)\b")
    ):
        return (Act("ack"),)
    return (Act("affirm"),) if yes else ()
