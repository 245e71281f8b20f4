"""Print how many children with no recorded age are still sexed, and how many adults are held back, in per cent."""

from fieldsex.training.children_check import adults_held_back, children_sexed

if __name__ == "__main__":
    for row, shares in (children_sexed() | adults_held_back()).items():
        print(f"| {row} | " + " | ".join(f"{100 * share:.1f} of {n}" for share, n in shares.values()) + " |")
