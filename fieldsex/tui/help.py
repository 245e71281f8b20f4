"""The help page."""

from collections.abc import Sequence

from textual.binding import Binding

from fieldsex.tui.page import Page
from fieldsex.tui.text import key_name, line

EXAMPLES = {
    "rad head L 19,8": "a measurement; Tab completes a word",
    "FHD R 44.5": "by its code",
    "femur area 50 512": "a cross-section",
    "patella L width 38 est": "estimated (or path), and so not scored",
    "femur L head": "unmeasured, with its landmarks or whole",
    "rib 3 R head": "ribs and vertebrae count when numbered",
    "temporal L petrous infant": "an age class, or age 30-40",
    "tibia R whole stray": "a stray counts toward MNI only",
    "talus L head ind 2 spit 3": "its individual and its spit",
    "axis dens charred 4 g": "another condition, and a weight",
    "femur L distal refit 1": "joins the fragment numbered 1",
    "hum head L 41 slight": "under half is there, so it is not counted",
    "femur L length 431 new": "another bone, not the current one",
    "#1 note cut marks": "adds to the fragment numbered 1",
    "sieve 512 300 88 spit 1": "grams over 10, 5-10 and 2-5 mm",
    "weight skull 120 axial 45": "also upper, lower and longest",
    "conclusion F? age 30-40": "also morphology, dna, gender; add ind 2",
    "note urn cracked": "a note on the burial",
}
_SIGNS = "! flagged  × left out  ~ estimated  † pathological  ✓ confirmed  ? conflict"
_WORDS = "M or F from 90%, M? or F? from 80%, M?? or F?? from the site's threshold."


def help_page(commands: Sequence[Binding]) -> Page:
    lines = [line("Typing always goes to the line. Enter saves at once: there is no Save key."), line()]
    lines.append(line(("In a burial, type", "strong")))
    lines += [line((f" {example:27}", "key"), meaning) for example, meaning in EXAMPLES.items()]
    keys = [
        ("↑ ↓", "Move the cursor; on the season screen, Enter opens a burial"),
        ("Esc", "Clear the line, or go back"),
    ]
    keys += [("F5 to F8", "Settle the flag in the banner")] + [(key_name(one.key), one.tooltip) for one in commands]
    lines += [line(), line(("Keys on this screen", "strong"))] + [
        line((f" {key:10}", "key"), text) for key, text in keys
    ]
    lines += [line(), line(("Signs and words", "strong")), line(f" {_SIGNS}"), line(f" {_WORDS}")]
    return Page("Help", lambda: lines)
