"""A word that opens a clause is not taken for part of a name."""

import unittest

from project.access.wording import understand

RESOURCES = {"vpn": "the remote network"}


class NameTests(unittest.TestCase):
    def test_an_unknown_word_before_a_name_is_not_understood(self):
        for text in (
            "FYI Tomas is locked out of the VPN",
            "Apparently Tomas Berg can't use the VPN",
            "Hi team. Unfortunately Noor's VPN stopped working",
            "Keep Tomas locked out of the VPN",
            "please keep tomas locked out of the vpn",
            "PLEASE KEEP TOMAS LOCKED OUT OF THE VPN",
        ):
            self.assertIsNone(understand(text, RESOURCES), text)

    def test_a_name_that_cannot_be_anything_else_is_read_whole(self):
        for text, name in [
            ("Tomas Berg is locked out of the VPN", "Tomas Berg"),
            ("maria lopez is locked out of the vpn", "maria lopez"),
            ("Zoltan is locked out of the VPN", "Zoltan"),
            ("Hi Zed Marsh, restore Zoltan Kiss's access to the VPN", "Zoltan Kiss"),
        ]:
            self.assertEqual(understand(text, RESOURCES), (name, "vpn"))
