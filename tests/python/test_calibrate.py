import pandas as pd
import pytest

import mirrorlab as ml


def test_fits_a_data_frame(tiny):
    frame = pd.DataFrame({"broker_requests": [1e3, 1e4, 2e4], "broker_bytes": [1e9, 1e6, 2e9]})
    frame["broker_cpu"] = 100e-6 * frame.broker_requests + 1e-9 * frame.broker_bytes
    calibration = ml.calibrate(frame, out="costs.yaml")
    assert calibration.table["value"].to_dict() == pytest.approx({"broker_request": 100e-6, "broker_megabyte": 1e-3})
    assert calibration.residuals["error"].abs().max() < 1e-6
    assert "95% interval" in repr(calibration)
    assert ml.run(tiny.set({"costs.preset": calibration.file})).metrics["dr.lost"] == 0
    with pytest.raises(ml.InputError, match="no broker_bytes"):
        ml.calibrate(frame.drop(columns="broker_bytes"), out="costs.yaml")
