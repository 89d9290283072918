"""Files that cost far more to read, show or run than their size suggests."""

NESTED_FINALLY = (
    "def f(x):\n"
    + "".join(
        f"{i}try:\n{i} if x: return\n{i} x()\n{i}finally:\n"
        for i in (" " * n for n in range(1, 15))
    )
    + " " * 15
    + "x()\n"
)
MANY_KEYWORDS = "f(" + ",".join(f"a{n}=1" for n in range(50_000)) + ")\n"
PUNYCODE = "# coding: punycode\n-" + "9a" * 250_000

# To follow a solution of M03.3.
DAWDLES = """
import time
prompt = qr_householder
def qr_householder(A):
    for _ in range(100):  # 20 s at 1% of a core, which does not count as asleep
        start = time.process_time()
        while time.process_time() < start + 0.002:
            pass
        time.sleep(0.2)
    return prompt(A)
"""
RETURNS_HUGE_ARRAYS = """
def qr_householder(A): return np.zeros((1400, 1400)), np.zeros((1400, 1400))
def orthogonal_init(shape, gain, rng): return np.zeros((2000, 2000))
"""
