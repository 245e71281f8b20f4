"""The ids of records. Many are made from names, so that every laptop gives the same record the same id."""

import hashlib
import os
import re
from collections.abc import Iterator
from itertools import count

is_uuid = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}").fullmatch


def make_id(*names: str) -> str:
    """Make a UUID: a random one or, given names, the one that every laptop makes of them."""
    source = "\0".join(names).encode(errors="replace") if names else os.urandom(16)
    text = hashlib.blake2b(source, digest_size=16).hexdigest()
    return f"{text[:8]}-{text[8:12]}-8{text[13:16]}-8{text[17:20]}-{text[20:]}"


def make_site_id(code: str) -> str:
    """Make the id of a site from its code."""
    return make_id("site", code)


def make_burial_id(site: str, label: str, attempt: int = 0) -> str:
    """Make the id of an imported burial. The ids of its records are made from this one."""
    return make_id("burial", site, label, str(attempt))


def make_individual_id(burial_id: str, label: str) -> str:
    """Make the id of an individual from `make_burial_id` and the individual's label."""
    return make_id(burial_id, "individual", label)


def generate_measurement_ids(fragment_id: str, key: str) -> Iterator[str]:
    """Yield ids for a fragment's first, second and later values of one measurement.

    Every laptop makes the same ones, so two laptops that each measure it end up with one value, or with a conflict.
    """
    return (make_id(fragment_id, key, str(repeat)) for repeat in count())


def make_table_number(fragment_id: str) -> str:
    """Make the bag number of a fragment that no one laptop numbered, such as "T7K3QX9MA"."""
    bits = int(fragment_id[-10:], 16)
    return "T" + "".join(["0123456789ABCDEFGHJKMNPQRSTVWXYZ"[bits >> shift & 31] for shift in range(0, 40, 5)])
