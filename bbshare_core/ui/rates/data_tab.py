"""The tab that chooses where the rows come from: a preset, the generator or uploads."""

from contextlib import suppress

import streamlit as st

from bbshare_core.errors import BBShareError
from bbshare_core.rates.bayes.matrices import MAX_PARAMETERS, MAX_PARTIES
from bbshare_core.rates.bayes.samples import MODELS
from bbshare_core.rates.generator import check_generator, resized, with_model
from bbshare_core.rates.presets import LABORATORIES, PRESETS, find_preset
from bbshare_core.rates.setup import DataGenerator, GeneratedParty, Origin, RatesInputs
from bbshare_core.ui.rates import inputs
from bbshare_core.ui.rates.assumptions import assumptions
from bbshare_core.ui.rates.grid import Cells, GridColumn, grid, number_column
from bbshare_core.ui.rates.uploads import uploads
from bbshare_core.ui.widgets import bound

_ORIGINS: dict[Origin, str] = {"preset": "Preset", "generator": "Generate", "tables": "Upload"}


def data_tab(chosen: RatesInputs) -> None:
    """Draw the choice of data, followed by the prior and the noise."""

    def switch(origin: Origin) -> None:
        generator = chosen.generator
        if origin == "generator" and generator is None:
            generator = find_preset(chosen.preset).generator
        inputs.change(origin=origin, generator=generator)

    st.segmented_control(
        "Rows from",
        _ORIGINS,
        format_func=_ORIGINS.__getitem__,
        required=True,
        **bound("rates origin", chosen.origin, switch),
    )
    with st.container():
        if chosen.origin == "preset":
            st.radio(
                "Preset",
                PRESETS,
                format_func=lambda name: PRESETS[name].title,
                captions=[preset.story for preset in PRESETS.values()],
                label_visibility="collapsed",
                **bound("rates preset", chosen.preset, lambda n: inputs.change(preset=n)),
            )
        elif chosen.origin == "generator":
            _generator(chosen.generator or LABORATORIES)
        else:
            uploads(chosen)
    if chosen.origin != "tables" or chosen.tables:
        with suppress(BBShareError):  # the top of the page already says what is wrong
            assumptions(chosen, inputs.study_of(chosen))


def _generator(generator: DataGenerator) -> None:
    parties, k = len(generator.parties), len(generator.parameters)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        binding = bound("rates kind", generator.model, lambda m: _save(with_model(generator, m)))
        st.selectbox("Model", MODELS, format_func=MODELS.__getitem__, width=200, **binding)
        binding = bound("rates parties", parties, lambda n: _save(resized(generator, n, k)))
        st.number_input("Parties", 2, MAX_PARTIES, width=140, **binding)
        binding = bound("rates parameters", k, lambda n: _save(resized(generator, parties, n)))
        st.number_input("Parameters", 1, MAX_PARAMETERS, width=140, **binding)
        binding = bound("rates seed", generator.seed, lambda n: _save(generator.edited(seed=n)))
        st.number_input("Seed", 0, 10**6, width=140, **binding)
        if generator.model != "logistic":
            declared = generator.noise_declared
            binding = bound(
                "rates known", declared, lambda v: _save(generator.edited(noise_declared=v))
            )
            st.toggle("Noise is known", help="Otherwise it is estimated from the rows.", **binding)
    _parties(generator)


def _parties(generator: DataGenerator) -> None:
    members, noisy = generator.parties, generator.model != "logistic"
    design = "sharpness" if generator.model == "mean" else "spread"
    names = st.column_config.TextColumn("Party", required=True, max_chars=80)
    columns = [
        GridColumn([party.name for party in members], names),
        number_column("Rows", [party.rows for party in members], step=1, format="%d"),
        *([number_column("Noise", [party.noise for party in members])] if noisy else []),
        *(
            number_column(f"{name}: {design}", [party.design[j] for party in members])
            for j, name in enumerate(generator.parameters)
        ),
    ]

    def apply(cells: Cells) -> None:
        parties = []
        for before, name, *numbers in zip(members, *cells, strict=True):
            rows, *rest = (number or 0 for number in numbers)
            noise = rest.pop(0) if noisy else before.noise
            name = (name or "").strip()
            parties.append(
                GeneratedParty(name=name, rows=round(rows), noise=noise, design=tuple(rest))
            )
        _save(generator.edited(parties=parties))

    grid("Generated parties", columns, apply)
    hint = "Spread is how widely a feature varies in a party's rows. Wider features teach more."
    if generator.model == "mean":
        hint = "A party measures each parameter with a typical error of noise ÷ sharpness."
    elif noisy:
        hint += " Noise is the typical error of the target."
    st.caption(f"Edit any cell. {hint}")


def _save(generator: DataGenerator) -> None:
    check_generator(generator)
    inputs.change(generator=generator)
