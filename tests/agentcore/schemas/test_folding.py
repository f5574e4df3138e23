from agentcore.schemas.folding import outline_of


def test_an_outline_names_the_fields_that_it_folds_and_does_not_forbid_them():
    fields = {f"field_{number}": {"type": "string"} for number in range(12)}
    outline = outline_of({"type": "object", "properties": fields, "additionalProperties": False})
    folded = fields.keys() - outline["properties"].keys()
    assert folded
    assert all(name in outline["description"] for name in folded)
    assert "additionalProperties" not in outline
