"""The help page."""

from collections.abc import Sequence

from textual.binding import Binding

from fieldsex.tui.screens.text_page import TextPage
from fieldsex.tui.styled_text import BLANK_LINE, format_key, make_line

EXAMPLES = {
    "rad head L 19,8": "a measurement; Tab completes a word",
    "left femur 45.5 cm, head 44": "your own words, and several things on a line",
    "FHD R 44.5": "by its code",
    "sciatic notch L 4": "a score; also mastoid 4, ventral arc present",
    "pubic symphysis L phase 3": "an age indicator; also femur L distal unfused",
    "femur R diaphysis length 245": "a child's shaft",
    "all except hands, left fibula": "a skeleton's inventory; also all present",
    "ribs L 1-4 absent": "some of it; also C1-T12, femur L distal only",
    "teeth all": "the dental chart; also milk teeth",
    "36 caries calculus 2": "a tooth; also LLM1 wear 4, 18 28 lost in life",
    "tibia L healed fracture": "a lesion",
    "supine extended head W": "the position; also cut 104, phase 2, coffin",
    "femur R distal x3": "several loose fragments",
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
    "weight skull 120 axial 45": "also upper, lower, total; max fragment 67",
    "white 80 grey 20": "colours in per cent; also wahl 4, pyre goods pin",
    "conclusion F? age 30-40": "also morphology, dna, stature 170; add ind 2",
    "deposit: urn": "any of the burial's details, with a colon",
    "note urn cracked": "a note on the burial",
}
_SIGNS = "! flagged  × left out  ~ estimated  † pathological  √ confirmed  ? conflict"
_SEX_WORDS = "M or F from 90%, M? or F? from 80%, M?? or F?? from the site's threshold."
_COMMON_KEYS = {
    "↑ ↓": "Move the cursor; on the season screen, Enter opens a burial",
    "Esc": "Clear the line, or go back",
    "quit": "Type help, menu or quit and Enter where their keys do not work",
    "F5 to F8": "Settle the flag in the banner",
}


def make_help_page(commands: Sequence[Binding]) -> TextPage:
    keys = _COMMON_KEYS | {format_key(command.key): command.tooltip for command in commands}
    lines = [
        make_line("Typing always goes to the line. Enter saves at once: there is no Save key."),
        BLANK_LINE,
        make_line(("In a burial, type", "strong")),
        *(make_line((f" {example:26} ", "key"), meaning) for example, meaning in EXAMPLES.items()),
        BLANK_LINE,
        make_line(("Keys on this screen", "strong")),
        *(make_line((f" {key:10}", "key"), meaning) for key, meaning in keys.items()),
        BLANK_LINE,
        make_line(("Signs and words", "strong")),
        make_line(f" {_SIGNS}"),
        make_line(f" {_SEX_WORDS}"),
        make_line(
            " A fragment is a row of the list: one bone, whole or not. Its number, such as KMRD12, is for its bag."
        ),
    ]
    return TextPage("Help", lambda: lines)
