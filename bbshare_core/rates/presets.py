"""Ready-made studies. All but the diabetes records are synthetic."""

from dataclasses import dataclass

import numpy as np

from bbshare_core.errors import check_choice
from bbshare_core.rates.bayes.samples import Model
from bbshare_core.rates.bayes.study import Study
from bbshare_core.rates.generator import generate
from bbshare_core.rates.setup import ColumnChoice, DataGenerator, GeneratedParty
from bbshare_core.rates.tables import study_from_tables
from bbshare_core.tables.features import UserTable


@dataclass(frozen=True)
class Preset:
    """A ready-made study's title, description and source of rows."""

    title: str
    story: str
    generator: DataGenerator | None  # None for real data


def _generator(
    model: Model, parameters: tuple[str, ...], *parties: tuple[str, int, float, tuple[float, ...]]
) -> DataGenerator:
    members = [
        GeneratedParty(name=name, rows=rows, noise=noise, design=design)
        for name, rows, noise, design in parties
    ]
    return DataGenerator(model=model, parameters=parameters, parties=tuple(members))


_PRECISE, _ROUGH = 10**0.5, 0.1**0.5

LABORATORIES = _generator(
    "mean",
    ("Acidity", "Salinity"),
    ("North lab", 100, 1, (_PRECISE, _ROUGH)),
    ("South lab", 100, 1, (_PRECISE, _ROUGH)),
    ("Harbour lab", 100, 1, (_ROUGH, _PRECISE)),
).edited(noise_declared=True)

FARMS = _generator(
    "linear",
    ("Fertiliser", "Water", "Sunshine"),
    ("Hill farm", 120, 1.5, (1, 0.5, 1)),
    ("River farm", 200, 1, (1, 1.5, 0.5)),
    ("Glasshouse", 60, 0.5, (1, 1, 0.3)),
    ("Trial station", 40, 0.8, (2, 2, 1)),
    ("Co-operative", 300, 2, (0.7, 0.7, 1)),
)

LENDERS = _generator(
    "logistic",
    ("Income", "Debt", "Years in work"),
    ("High-street bank", 400, 1, (0.8, 0.5, 1)),
    ("Card issuer", 250, 1, (0.6, 2, 0.6)),
    ("Credit union", 120, 1, (1.5, 1, 1.5)),
)

PRESETS = {
    "laboratories": Preset(
        "Three laboratories",
        "Three made-up laboratories measure the same water. Two measure its acidity well. Only the "
        "third measures its salinity well, so its rows are harder to replace.",
        LABORATORIES,
    ),
    "diabetes": Preset(
        "Diabetes clinics (real data)",
        "The records of 442 real patients (Efron, Hastie, Johnstone and Tibshirani, 2004, as "
        "shipped with scikit-learn), split by age into four imagined clinics that predict how the "
        "disease progresses in a year.",
        None,
    ),
    "farms": Preset(
        "Five farms",
        "Five made-up farms learn how yield depends on fertiliser, water and sunshine. Careful "
        "records and varied conditions make a row worth more.",
        FARMS,
    ),
    "lenders": Preset(
        "Three lenders",
        "Three made-up lenders with different customers learn who repays a loan.",
        LENDERS,
    ),
}


def find_preset(name: str) -> Preset:
    """Return the preset called `name`."""
    check_choice("preset", name, PRESETS)
    return PRESETS[name]


def preset_study(name: str) -> Study:
    """Return the study of the preset called `name`."""
    generator = find_preset(name).generator
    return generate(generator) if generator else _diabetes()


def example_table() -> list[list[object]]:
    """Return a header and the farms' rows, as one table with a party column."""
    study = generate(FARMS)
    rows: list[list[object]] = [["Party", *study.parameters, "Yield"]]
    for sample in study.samples:
        numbers = np.column_stack([sample.x + 10, sample.y + 50]).round(2)
        rows += [[sample.party, *row] for row in numbers.tolist()]
    return rows


def _diabetes() -> Study:
    import pandas as pd
    from sklearn.datasets import load_diabetes

    records = load_diabetes(as_frame=True, scaled=False).frame.sort_values("age", kind="stable")
    clinics = np.array(["Under 40", "40 to 49", "50 to 59", "60 and over"])
    frame = pd.DataFrame(
        {
            "Clinic": clinics[np.digitize(records["age"], [40, 50, 60])],
            "Body mass index": records["bmi"],
            "Blood pressure": records["bp"],
            "HDL cholesterol": records["s3"],
            "Blood sugar": records["s6"],
            "Progression": records["target"],
        }
    )
    columns = ColumnChoice(target="Progression", party="Clinic")
    return study_from_tables([UserTable("diabetes", frame)], columns)
