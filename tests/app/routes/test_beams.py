"""Reading beams over HTTP."""


def test_pasted_beams_can_be_characterised(client):
    table = client.post("/sfrc/beams", content="5,1\t4,9\n6,3\t6,0\n4,6\t4,1\n").json()
    assert table["beams"][0] == {"fr1_mpa": 5.1, "fr3_mpa": 4.9}
    assert client.post("/sfrc/characterise", json={"beams": table["beams"]}).status_code == 200


def test_mapping_of_rejected_file_can_be_inspected(client):
    content = "CMOD;Load\n0;0\n0.5;12"
    assert client.post("/sfrc/beams", content=content).status_code == 422
    mapping = client.post("/sfrc/beams/mapping", content=content).json()
    columns = [(column["status"], column["candidates"]) for column in mapping["columns"]]
    assert columns == [("unresolved", ["cmod_mm"]), ("unresolved", ["load_kn"])]
