class Documented:
    """
    >>> import sys
    >>> sorted(name for name in sys.modules if "test_shop" in name)
    []
    """
