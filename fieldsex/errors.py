"""The one error that users see."""


class FieldsexError(Exception):
    """Something the user can put right. `problem` gives the place and the cause, `remedy` what to do."""

    def __init__(self, problem: str, remedy: str = "") -> None:
        super().__init__(problem, remedy)
        self.problem = problem
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.problem} {self.remedy}".strip()
