"""Diagrams and run pages."""

import re
import unittest
from xml.etree import ElementTree

from project.lab.places import DOCS
from project.lab.tests.support import quay, scratch
from project.lab.views.diagram import TABLES


class PictureTests(unittest.TestCase):
    def test_the_pictures_in_the_docs_are_what_the_code_draws(self):
        for name, moves in TABLES.items():
            fresh = scratch(self) / "fresh.svg"
            quay("diagram", name, "--svg", fresh)
            advice = f"run: quay diagram {name} --svg docs/images/{name}.svg"
            self.assertEqual(fresh.read_text(), (DOCS / f"images/{name}.svg").read_text(), advice)
            drawn = {shape.get("id") for shape in ElementTree.parse(fresh).iter()} - {None, "tip"}
            self.assertEqual(drawn, {*moves, *(f"{a}--{b}" for a in moves for b in moves[a])})

    def test_no_line_of_a_picture_crosses_or_touches_another(self):
        for name in TABLES:
            points = []
            picture = (DOCS / f"images/{name}.svg").read_text()
            for line in re.findall(r'd="(M[^"]+)" class="move"', picture):
                x, y = map(int, re.findall(r"\d+", line)[:2])
                covered = set()
                for way, to in re.findall(r"([HV])(\d+)", line):
                    u, v = (int(to), y) if way == "H" else (x, int(to))
                    across, down = range(min(x, u), max(x, u) + 1), range(min(y, v), max(y, v) + 1)
                    covered |= {(a, b) for a in across for b in down}
                    x, y = u, v
                self.assertTrue(covered, line)
                points += covered
            self.assertTrue(0 < len(points) == len(set(points)), name)

    def test_an_audit_page_follows_the_real_route_and_keeps_the_note_as_text(self):
        path = scratch(self) / "audit.html"
        quay("audit", "--failures", 1, "--max-tool-calls", 1, "--note", "<img>", "--html", path)
        page = path.read_text("utf-8")
        route = re.findall(r'data-state="(\w+)"', page)
        self.assertEqual(route, ["VALIDATE", "LOOKUP", "LOOKUP", "STOPPED"])
        self.assertEqual(re.findall(r"(\d) of 1 tool calls", page), ["0", "1", "1", "1"])
        self.assertIn("&lt;img&gt;", page)
