import unittest

from ranges import merge


class MergeTest(unittest.TestCase):
    def test_touching(self):
        self.assertEqual(merge([(1, 2), (2, 3)]), [(1, 3)])

    def test_contained(self):
        self.assertEqual(merge([(1, 9), (2, 3)]), [(1, 9)])

    def test_argument_is_kept(self):
        ranges = [(5, 6), (1, 2)]
        merge(ranges)
        self.assertEqual(ranges, [(5, 6), (1, 2)])
