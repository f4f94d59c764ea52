from classicnets.plot.style import literal


def test_a_label_holds_no_mathematics_and_no_control_characters():
    assert literal("$a$\n\x00\u202eKöln") == r"\$a\$ \x00\u202eKöln"
