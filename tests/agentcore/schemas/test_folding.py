import pytest

from agentcore.schemas.folding import outline_of


def test_an_outline_names_the_fields_that_it_folds_and_does_not_forbid_them():
    fields = {f"field_{number}": {"type": "string"} for number in range(12)}
    outline = outline_of({"type": "object", "properties": fields, "additionalProperties": False})
    folded = fields.keys() - outline["properties"].keys()
    assert folded
    assert all(name in outline["description"] for name in folded)
    assert "additionalProperties" not in outline


@pytest.mark.parametrize("others", [0, 11])
def test_an_outline_keeps_what_an_argument_does_by_default(others):
    said = "Pays or receives any difference, in either direction. Default: as the order was paid."
    fields = {f"field_{n}": {"type": "string", "description": "Words. " * 9} for n in range(others)}
    payment = {"type": "string", "description": f"{said} * `card` - A card"}
    outline = outline_of({"type": "object", "properties": {"payment": payment, **fields}})
    assert outline["properties"]["payment"]["description"].endswith(
        "Default: as the order was paid."
    )
