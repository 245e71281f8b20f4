"""What is said about the lines of evidence for a person's sex."""

from collections.abc import Mapping

from fieldsex.messages.declaration import message, to_recorder


@message
def lines_disagree(
    individual: str, recorded: Mapping[str, str], lines: Mapping[str, tuple[str, str]], final_sex: str, basis: str
) -> str:
    said = [f"{source} {sex}" for source, sex in recorded.items()]
    said += [f"{name} {sex} ({probability})" for name, (sex, probability) in lines.items()]
    return (
        f"The evidence for the sex of individual {individual} disagrees: {'; '.join(said)}. Counted as {final_sex}, "
        f"by the {basis}. This can mean that some of the bones are a second person's. "
        + to_recorder("Check the entries, and that the bones belong together.")
    )
