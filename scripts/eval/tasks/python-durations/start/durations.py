def parse_duration(text):
    """Return the seconds in a text such as "1h30m" or "2d 5s".

    The units are d, h, m and s. Each comes at most once, in that order, after a whole number.
    Spaces may stand between the parts. Anything else, or an empty text, raises ValueError.
    """
    raise NotImplementedError
