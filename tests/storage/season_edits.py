"""Short ways to read and edit a season in tests."""

import dataclasses
import itertools
from dataclasses import replace


def without_ids(value):
    if isinstance(value, tuple):
        return tuple(map(without_ids, value))
    if not hasattr(value, "id"):
        return value
    return type(value)(**{f.name: without_ids(getattr(value, f.name)) for f in dataclasses.fields(value)} | {"id": ""})


def only_burial(season):
    (burial,) = season.burials()
    return burial


def list_values(burial):
    return [
        [(measurement.value, measurement.status) for measurement in fragment.measurements]
        for fragment in burial.fragments
    ]


def edit(season, burial=None, **fields):
    burial = burial or only_burial(season)
    return season.save(burial, replace(burial, **fields), "Edit")


def add(season, *fragments, to=None):
    burial = to or only_burial(season)
    return edit(season, burial, fragments=burial.fragments + fragments)


def edit_fragment(season, burial=None, place=0, **fields):
    burial = burial or only_burial(season)
    fragments = list(burial.fragments)
    fragments[place] = replace(fragments[place], **fields)
    return edit(season, burial, fragments=tuple(fragments))


def correct(season, value, burial=None, **fields):
    burial = burial or only_burial(season)
    first, *others = burial.fragments[0].measurements
    return edit_fragment(season, burial, measurements=(replace(first, value=value, **fields), *others))


def exchange(*seasons):
    for taker, giver in itertools.permutations(seasons, 2):
        taker.append(giver.log.read_missing_from(taker.log))
    assert all(season.burials() == seasons[0].burials() for season in seasons)
    assert all(season.conflicts() == seasons[0].conflicts() for season in seasons)
