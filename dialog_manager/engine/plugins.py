"""Finding trackers and policies: by name, in a parameter file, or as `module:attribute`."""

import logging
import pkgutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from dialog_manager.belief.buds import BudsTracker
from dialog_manager.belief.buds_model import BudsModel, handcrafted_tables
from dialog_manager.belief.focus import FocusTracker
from dialog_manager.belief.his.model import HisModel
from dialog_manager.belief.his.tracker import HisTracker
from dialog_manager.belief.state import Tracker
from dialog_manager.compiled import Floats, is_compilable
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.index import index_of, slot_names
from dialog_manager.engine.checked_tracker import CheckedTracker
from dialog_manager.engine.migrations import migrated
from dialog_manager.errors import ParameterError
from dialog_manager.files import DATA, exists, is_file
from dialog_manager.language.understander import Understander
from dialog_manager.parameters import ParameterFile, Part
from dialog_manager.policy.actions import action_names
from dialog_manager.policy.handcrafted import HandcraftedPolicy
from dialog_manager.policy.network import NetworkPolicy
from dialog_manager.policy.situation import Policy
from dialog_manager.policy.softmax import SoftmaxPolicy

SHIPPED = DATA / "policies"
DOMAIN_POLICY = "policy.json"  # in a domain's folder, it is the domain's default
DEFAULT_POLICY = "shared"
DEFAULT_TRACKER = "buds"  # for a policy that brings none
_LEARNERS_TRACKER = "buds-plus"

Made = TypeVar("Made")
Factory = Callable[[Domain], Made]
Source = str | Path | Callable[[Domain], Any]
"""A name, a parameter file, `module:attribute`, or the class or factory itself."""

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plugin(Generic[Made]):
    name: str
    """As the user gave it. The turn log records it."""
    make: Factory[Made]
    """Called for each dialogue."""
    file: ParameterFile | None = None


def _buds(domain: Domain, part: Part) -> Factory[Tracker]:
    model = BudsModel.of(index_of(domain), part.tables or handcrafted_tables())
    return partial(_new_buds, model, part.tables.get("plausibility"), part.tables.get("doubt"))


def _new_buds(model: BudsModel, plausibility: Floats | None, doubt: Floats | None, domain: Domain) -> Tracker:
    return BudsTracker.create(index_of(domain), model, plausibility, doubt)


def _new_handcrafted(domain: Domain) -> Policy:
    return HandcraftedPolicy()


def _softmax(domain: Domain, part: Part) -> Factory[Policy]:
    theta = part.tables.get("theta", np.empty(0))
    return partial(_copy_policy, SoftmaxPolicy.create(index_of(domain), theta))


def _shared(domain: Domain, part: Part) -> Factory[Policy]:
    return partial(_copy_policy, NetworkPolicy.create(index_of(domain), part.tables.get("theta")))


def _copy_policy(policy: SoftmaxPolicy | NetworkPolicy, domain: Domain) -> Policy:
    """The parameters are shared between dialogues; the working vector is not."""
    return policy._replace(features=policy.features.copy())


class _His:
    """A class and not a closure, so that it can be sent to workers."""

    def __init__(self, domain: Domain, part: Part) -> None:
        self._part, self._latest = part, (domain, HisModel.of(domain, part))

    def __call__(self, domain: Domain) -> Tracker:
        known, model = self._latest
        if domain is not known:  # an edit may renumber the values
            model = HisModel.of(domain, self._part)
            self._latest = domain, model
        return HisTracker.create(index_of(domain), model)


Kinds = Mapping[str, Callable[[Domain, Part], Factory[Any]]]
TRACKER_KINDS: Kinds = {"buds": _buds, "his": _His, "focus": lambda domain, part: FocusTracker.create}
POLICY_KINDS: Kinds = {
    "handcrafted": lambda domain, part: _new_handcrafted,
    "softmax": _softmax,
    "shared": _shared,
}
_BUILT_IN = {"tracker": ("buds", "focus"), "policy": ("handcrafted",)}
_GROUPS = {"tracker": "dialog_manager.trackers", "policy": "dialog_manager.policies"}


def find_policy(domain: Domain, source: Source | None = None) -> Plugin[Policy]:
    """With no source: the policy saved in the domain's folder, or else the best shipped one."""
    if source is None:
        own = domain.folder and domain.folder / DOMAIN_POLICY
        source = own if own and own.exists() else DEFAULT_POLICY
    return _find("policy", POLICY_KINDS, domain, source)


def find_tracker(
    domain: Domain, source: Source | None, policy: Plugin[Policy] | None = None
) -> Plugin[Tracker]:
    """With no source: the tracker that the policy was learnt with."""
    learnt_with = policy and policy.file and policy.file.tracker
    if policy and policy.file and learnt_with:
        if source is None or source == policy.name:
            return _from_file("tracker", TRACKER_KINDS, domain, policy.name, policy.file)
    found = _find("tracker", TRACKER_KINDS, domain, source or DEFAULT_TRACKER)
    chosen = (found.file and found.file.tracker) or Part(kind=found.name)
    if policy and learnt_with and not _are_alike(learnt_with, chosen):
        _log.warning("The policy %s was learnt with other tracker parameters than these.", policy.name)
    return found


def tracker_title(tracker: Plugin[Tracker]) -> str:
    """One that came with a policy has that policy's name, which hides that it is the shipped default."""
    if tracker.file and tracker.file.policy and (own := tracker.file.tracker):
        shipped = ParameterFile.load(SHIPPED / f"{_LEARNERS_TRACKER}.json").tracker
        if shipped and _are_alike(own, shipped):
            return _LEARNERS_TRACKER
    return tracker.name


def _are_alike(part: Part, other: Part) -> bool:
    if (part.kind, part.settings, set(part.tables)) != (other.kind, other.settings, set(other.tables)):
        return False
    return all(np.array_equal(table, other.tables[name]) for name, table in part.tables.items())


def find_understander(domain: Domain, source: Source | None) -> Understander:
    if source is None:
        from dialog_manager.language.understanding import Understanding  # slow, and acts do without it

        return Understanding(domain)
    factory = source if callable(source) else find_code("dialog_manager.understanders", str(source))
    if factory is None:
        raise ParameterError(
            f"no understander {source!r}: give module:attribute, of a class with `understand`"
        )
    return make_part("understander", str(source), factory, ("understand",), domain)


def names(role: str) -> list[str]:
    """All that `--tracker` or `--policy` takes by name."""
    files = {path.stem: ParameterFile.load(path) for path in sorted(SHIPPED.glob("*.json"))}
    shipped = [name for name, file in files.items() if (file.policy is None) == (role == "tracker")]
    return [*_BUILT_IN[role], *shipped, *sorted(metadata.entry_points(group=_GROUPS[role]).names)]


def _find(role: str, kinds: Kinds, domain: Domain, source: Source) -> Plugin[Any]:
    if callable(source):
        return _from_code(role, domain, name_of(source), source)
    name = str(source)
    if name in _BUILT_IN[role]:
        return Plugin(name, kinds[name](domain, Part(kind=name)))
    shipped = {path.stem: path for path in SHIPPED.glob("*.json")}
    if name in shipped or exists(name):
        return _from_file(
            role, kinds, domain, name, migrated(ParameterFile.load(shipped.get(name, Path(name))))
        )
    path, _, code = name.rpartition("@")
    if is_file(path) and (own := find_code(_GROUPS[role], code)):  # the file never names its code itself
        file = ParameterFile.load(Path(path))
        kind = getattr(getattr(file, role), "kind", "")
        found = _from_file(role, {kind: lambda domain, part: partial(own, part=part)}, domain, path, file)
        return replace(_from_code(role, domain, name, found.make), file=file)
    if found := find_code(_GROUPS[role], name):
        return _from_code(role, domain, name, found)
    raise ParameterError(
        f"no {role} {name!r}: give a parameter file, module:attribute, or one of {', '.join(names(role))}"
    )


def find_code(group: str, name: str) -> Any:
    """What an entry point or `module:attribute` names, or None if the name is neither."""
    entry = next(iter(metadata.entry_points(group=group, name=name)), None)
    if entry is None and ":" not in name:
        return None
    if "" not in sys.path:  # an installed command does not look in the working folder by itself
        sys.path.append("")
    try:
        return pkgutil.resolve_name(name if entry is None else entry.value)
    except (ImportError, AttributeError, ValueError) as error:
        raise ParameterError(f"cannot load {name}: {error}") from error


def name_of(code: Callable[..., Any]) -> str:
    return f"{code.__module__}:{getattr(code, '__qualname__', type(code).__qualname__)}"


def make_part(role: str, name: str, factory: Any, methods: Sequence[str], *domain: Domain) -> Any:
    """Call a user's class or function, with the domain if one is given, and check what it makes."""
    try:
        made = factory(*domain)
    except TypeError as error:
        takes = "the domain" if domain else "no argument"
        raise ParameterError(f"{name} should be a class or function that takes {takes}: {error}") from error
    for method in methods:
        if not callable(getattr(made, method, None)):
            article = "an" if role[0] in "aeiou" else "a"
            raise ParameterError(f"{name} is not {article} {role}: it has no method {method!r}")
    return made


def _from_code(role: str, domain: Domain, name: str, factory: Any) -> Plugin[Any]:
    made = make_part(role, name, factory, ("reset", "update") if role == "tracker" else ("weigh",), domain)
    if role == "tracker" and not is_compilable(made):
        return Plugin(name, partial(CheckedTracker, name, factory))
    return Plugin(name, factory)


def _from_file(role: str, kinds: Kinds, domain: Domain, name: str, file: ParameterFile) -> Plugin[Any]:
    part: Part | None = getattr(file, role)
    if part is None:
        raise ParameterError(f"{name} holds no {role}")
    if part.kind not in kinds:
        raise ParameterError(
            f"{name} holds a {role} of the unknown kind {part.kind!r}; give it as {name}@module:attribute"
        )
    for what, made_for, here in (("slots", file.slots, slot_names), ("actions", file.actions, action_names)):
        if made_for is not None and made_for != here(domain):
            raise ParameterError(
                f"{name} was made for other {what} ({', '.join(made_for)}); "
                f"this domain has {', '.join(here(domain))}"
            )
    try:
        return Plugin(name, kinds[part.kind](domain, part), file)
    except ParameterError as error:
        raise ParameterError(f"{name}: {error}") from error
