"""One rule for whose work it is: the platform's ID, and otherwise the whole name."""

from project.lab.classroom.learners import page_names
from project.lab.classroom.record import MAYBE_UNMATCHED, NOTHING
from project.lab.tests.classroom import test_downloads
from project.lab.tests.classroom.test_downloads import ONE, SLOT, TWO

MOODLE = "{}_assignsubmission_file/answers.md".format


class MatchTests(test_downloads.Case):
    def test_each_export_gives_real_names_and_a_row_for_the_absent(self):
        canvas = 'Student,ID,SIS User ID\n    Points Possible,,\n"Okafor, Ada",7,x\n"Lind, Bo",8,y'
        for roster, name in [
            (canvas, "smithada_7_1_answers.md"),
            ("My class\n\nStudent;ID\nOkafor, Ada;7.0\n;\nLind, Bo;8", "o_007_1_answers.md"),
            (
                "Identifier,Full name\nParticipant 7,Ada Okafor\nP 8,Bo Lind",
                MOODLE("Participant_7"),
            ),
            ("Identifier,Full name\nP 1,Ada Okafor\nP 2,Bo Lind", MOODLE("Ada Okafor_7")),
            (
                "Last Name\tFirst Name\tUsername\nOkafor\tAda\tao\nLind\tBo\tbl",
                "L_ao_attempt_2026-10-05-14-02-11_answers.md",
            ),
            (
                "identifier,github_username,github_id,name\nAda Okafor,ao,1,xX_a_Xx\nBo Lind,,,",
                "l-submissions/l-ao/answers.md",
            ),
            (
                "Identifier,Full name,Username\nP 7,Ada Okafor,a\nP 8,Bo Lind,b",
                MOODLE("Participant_7"),
            ),
            ("Name\nAda Okafor\nLind, Bo\n", "okaforada_7_1_answers.md"),
            ("Name,ID,Email,Notes\nAda Okafor,s1,,\nBo Lind,s2,,", "okaforada_7_1_answers.md"),
            ("Name,ID\nAda Okafor,s1\nBo Lind,s2", "s1/answers.md"),
            ("Ada Okafor\nBo Lind", "ADA_\u00d3kafor.zip"),
        ]:
            rows = [
                (x.label, x.problem, x.unmatched) for x, _ in self.read({name: ONE}, roster=roster)
            ]
            self.assertEqual(rows, [("Ada Okafor", "", False), ("Bo Lind", NOTHING, False)], name)

    def test_anything_else_keeps_its_own_row_and_nobody_is_called_absent(self):
        for roster, name in [
            ("Ada Okafor\nAda Okafor", "okaforada_7_1_answers.md"),
            ("Ada Okafor", "ada_7_1_answers.md"),
            ("Bo Li", "bo_answers.md"),
            ("Minh L\u1ec7", "Minh L\u00ea/answers.md"),
            ('Student,ID,SIS User ID\n"Jones, Kim",2002,1002', "smithjo_1002_1_answers.md"),
            ("Name,ID\nKim Jones,1\nJo Smith,2", "smithjo_1_1_answers.md"),
            ("Identifier,Full name\nParticipant 7,Bo Lind", MOODLE("Team Blue_7")),
            ("Identifier,Group\nParticipant 7,Red", MOODLE("Team Blue_7")),
            ("Name,Group\nBo Lind,A", "A/answers.md"),
            ("Name,ID\nBo Lind,7", "submission_7/answers.md"),
        ]:
            *listed, (unmatched, work) = self.read({name: ONE}, roster=roster)
            self.assertEqual((unmatched.unmatched, work.files), (True, {SLOT: ONE}), name)
            self.assertEqual({x.problem for x, _ in listed}, {MAYBE_UNMATCHED}, name)

    def test_a_namesake_with_another_id_is_someone_else(self):
        files = {"okaforada_7_1_answers.md": ONE, "lindbo_8_2_answers.md": TWO}
        rows = self.read(files, roster="Name,ID\nAda Okafor,9\nBo Lind,8")
        self.assertEqual([x.label for x, _ in rows if x.unmatched], ["okaforada"])

    def test_two_claims_on_one_name_are_both_unmatched(self):
        rows = self.read({"Li Wei.zip": ONE, "Wei Li.zip": TWO}, roster="Wei Li")
        self.assertEqual([x.unmatched for x, _ in rows], [False, True, True])
        rows = self.read({"Li Wei.zip": ONE, "Wei Li.zip": TWO}, roster="Wei Li\nLi Wei")
        self.assertEqual({x.label: s.files[SLOT] for x, s in rows}, {"Li Wei": ONE, "Wei Li": TWO})

    def test_each_member_of_a_moodle_team_gets_its_work(self):
        roster = "Identifier,Full name,Group\nP 1,Ada,Blue\nP 2,Bo,Blue\nP 7,Cy,Red\nP 8,Di,"
        rows = self.read({MOODLE("Blue_7"): ONE, MOODLE("Red_1"): TWO}, roster=roster)
        found = [(x.label, x.id, s.files.get(SLOT)) for x, s in rows]
        self.assertEqual(
            found, [("Ada", "1", ONE), ("Bo", "2", ONE), ("Cy", "7", TWO), ("Di", "8", None)]
        )

    def test_no_two_pages_share_a_name_on_any_system(self):
        names = page_names(["li (7)", "Li 7", "con", "?"])
        self.assertEqual(names, ["li-7.html", "Li-7-2.html", "con-page.html", "learner.html"])
