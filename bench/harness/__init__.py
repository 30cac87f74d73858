"""What every benchmark needs: engines to drive, ways to measure, and a report."""
