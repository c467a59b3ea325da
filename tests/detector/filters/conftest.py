import numpy as np
import pytest


@pytest.fixture(scope="session")
def looks():
    """Makes gaze at 40 px a degree from looks of (x, y, ms). The eye jumps between them."""

    def make(*script, rate_hz=120, noise_degrees=0.0, seed=0):
        x, y, durations_ms = np.array(script, dtype=float).T
        t_ms = np.arange(round(durations_ms.sum() * rate_hz / 1000)) * 1000 / rate_hz
        look = durations_ms.cumsum().searchsorted(t_ms, "right")
        noise = np.random.default_rng(seed).normal(0, 40 * noise_degrees, (2, len(t_ms)))
        return np.array([t_ms, x[look] + noise[0], y[look] + noise[1]])

    return make
