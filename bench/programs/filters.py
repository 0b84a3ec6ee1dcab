"""Runs a picture through OpenCV's OpenCL filters, and prints the results' bytes."""

import sys

import cv2
import numpy as np


def main() -> None:
    side = int(sys.argv[1])
    pixels = np.random.default_rng(0).integers(0, 256, (side, side, 3), dtype=np.uint8)
    colour = cv2.UMat(pixels)
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    turn = cv2.getRotationMatrix2D((side / 2, side / 2), 30, 1)
    results = [
        cv2.GaussianBlur(grey, (7, 7), 1.5),
        cv2.medianBlur(grey, 5),
        cv2.bilateralFilter(grey, 5, 30, 3),
        cv2.Sobel(grey, cv2.CV_32F, 1, 0),
        cv2.dilate(grey, np.ones((5, 5), np.uint8)),
        cv2.resize(colour, (side * 3 // 2, side * 3 // 2)),
        cv2.warpAffine(colour, turn, (side, side)),
        cv2.equalizeHist(grey),
        cv2.integral(grey),
    ]
    # Its edges differ from run to run even without ocltune, so they are not printed.
    cv2.Canny(grey, 200, 400)
    for result in results:
        sys.stdout.buffer.write(result.get().tobytes())


if __name__ == "__main__":
    main()
