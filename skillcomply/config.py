"""The settings in .skillcomply/config.yml. docs/settings.md describes each."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationError

from skillcomply import yamlfile
from skillcomply.errors import InputError
from skillcomply.exam.fields import FROM_ONE_OR_MANY, Glob, Ids
from skillcomply.frozen import Handwritten, explain
from skillcomply.llm.prices import Price
from skillcomply.patterns import covers
from skillcomply.targets.model import OUR_FOLDER
from skillcomply.targets.tree import Tree

SETTINGS_PATH = f"{OUR_FOLDER}/config.yml"
MISNAMED_SETTINGS = f"{OUR_FOLDER}/config.yaml"

# Resolved here, because Claude Code may fall back from an alias to an older model in mid-run.
_ALIASES = {"haiku": "claude-haiku-5-5", "sonnet": "claude-sonnet-5-5", "opus": "claude-opus-5-5"}

ModelName = Annotated[
    str,
    Field(pattern=r"^[\w][\w.:/@\[\]-]*$"),
    AfterValidator(lambda x: _ALIASES.get(x.lower(), x)),
]
Globs = Annotated[tuple[Glob, ...], FROM_ONE_OR_MANY]


class Policy(Handwritten):
    """The settings that can differ by path."""

    advisory: bool = False
    inconclusive: Literal["pass", "block"] = "pass"
    not_measured: Literal["pass", "block"] = "block"
    floor: float | None = Field(default=None, ge=0, le=1)
    critical: Ids = ()
    thorough: bool = False
    companions: Globs = ()
    with_rules: bool = False
    image: str | None = Field(default=None, pattern=r"^\w[\w.:/@-]*$")
    dockerfile: str | None = None


class Override(Policy):
    paths: Globs


class Budget(Handwritten):
    dollars: float = Field(default=20, ge=0, allow_inf_nan=False)
    minutes: float = Field(default=45, gt=0, allow_inf_nan=False)


class Settings(Policy):
    agent: str = "claude-code"
    model: ModelName = _ALIASES["haiku"]
    gen_model: ModelName = _ALIASES["sonnet"]
    classifier_model: ModelName = _ALIASES["haiku"]
    models: dict[str, ModelName] = {}
    trials: int | None = Field(default=None, ge=1)
    baseline_trials: int = Field(default=10, ge=1)
    jobs: int = Field(default=4, ge=1, le=256)
    max_turns: int = Field(default=30, ge=1)
    trial_seconds: int = Field(default=600, ge=1, le=6 * 3600)
    budget: Budget = Budget()
    prices: dict[str, Price] = {}
    exclude: Globs = ()
    measure_trivia: bool = False
    sample: int = Field(default=3, ge=0)
    overrides: tuple[Override, ...] = ()

    def policy_for(self, path: str) -> Policy:
        fields = self.model_dump(include=set(Policy.model_fields))
        for override in self.overrides:
            if covers(override.paths, path):
                fields |= {"dockerfile": None} if override.image else {}
                fields |= override.model_dump(exclude_unset=True, exclude={"paths"})
        return Policy(**fields)

    def overridden(self, dollars: Any = None, minutes: Any = None, **flags: Any) -> "Settings":
        """With the flags and action inputs that were given."""

        def given(values: dict[str, Any]) -> dict[str, Any]:
            return {key: value for key, value in values.items() if value not in (None, "")}

        budget = dict(self.budget) | given({"dollars": dollars, "minutes": minutes})
        try:
            return Settings.model_validate({**dict(self), **given(flags), "budget": budget})
        except ValidationError as error:
            raise InputError(f"{explain(error)}. Correct that option.") from error


def read_settings(tree: Tree, where: str = "") -> Settings:
    remedy = "Correct it; docs/settings.md lists the keys."
    data = tree.read_if_present(SETTINGS_PATH)
    if data is None and tree.mode(MISNAMED_SETTINGS):
        raise InputError(f"{MISNAMED_SETTINGS}{where} would not be read. Rename it to config.yml.")
    return yamlfile.load(data or b"", Settings, SETTINGS_PATH + where, remedy)
