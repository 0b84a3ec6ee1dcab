"""What `ocltune mi ALIGNMENT --unit nats -o OUT.npy` does, as a ProDy script."""

import sys

import numpy as np
import prody

alignment = prody.parseMSA(sys.argv[1])
np.save(sys.argv[2], prody.buildMutinfoMatrix(alignment, ambiguity=False))
