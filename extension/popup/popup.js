import { openCalibration } from "../calibration/open.js";
import { byId, mountStatus } from "../shared/status.js";

mountStatus(byId("status"), ({ windowId, overview }) => {
  // Chrome opens the panel only within the click itself, so the window must be known before.
  byId("open-panel").onclick = () => chrome.sidePanel.open({ windowId }).then(() => close());
  byId("calibrate").disabled = !overview;
});
byId("calibrate").addEventListener("click", () => openCalibration());
