#pragma kpar parallel_for
