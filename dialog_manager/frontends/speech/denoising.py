"""Steady noise taken out of speech, by Ephraim and Malah's estimator of the log spectral amplitude."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d
from scipy.special import exp1

_FRAME, _HOP = 512, 128
_QUIET_PERCENT = 15  # of the frames, taken to hold only noise
_MEMORY = 0.94
_LEAST_GAIN = 0.07
_MARGIN = 2400  # samples


def denoised(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """One whole utterance at 16 kHz, of a frame's length at least."""
    window = np.hanning(_FRAME + 1)[:-1]
    padded = np.pad(samples - samples.mean(), _FRAME, "reflect")
    spectra = np.fft.rfft(sliding_window_view(padded, _FRAME)[::_HOP] * window)
    power = np.abs(spectra) ** 2
    energy = power.sum(axis=1)
    noise = uniform_filter1d(power[energy <= np.percentile(energy, _QUIET_PERCENT)].mean(axis=0), 5)
    result, before = np.zeros(len(padded)), np.zeros(len(noise))
    for at, ratio in enumerate(power / np.maximum(noise, 1e-12)):
        expected = np.maximum(_MEMORY * before + (1 - _MEMORY) * np.maximum(ratio - 1, 0), 1e-3)
        wiener = expected / (1 + expected)
        gain = np.clip(wiener * np.exp(exp1(np.maximum(wiener * ratio, 1e-8)) / 2), _LEAST_GAIN, 1)
        before = gain**2 * ratio
        result[at * _HOP : at * _HOP + _FRAME] += np.fft.irfft(gain * spectra[at]) * window
    return (result[_FRAME:-_FRAME] * _HOP / (window**2).sum()).astype(np.float32)


def trimmed(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """With the same margin around any speech. A recogniser that subtracts the mean spectrum of the whole
    recording is misled by long silence, and by none."""
    power = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME).var(axis=1)
    floor = min(max(power.max() / 3000, 5 * np.percentile(power, _QUIET_PERCENT)), power.max() / 30)
    loud = np.flatnonzero(power >= floor)
    return np.pad(samples, _MARGIN)[loud[0] * _FRAME : (loud[-1] + 1) * _FRAME + 2 * _MARGIN]
