//! Disjoint sets of body rows. Each is named by its first row.

#[derive(Default)]
pub(super) struct Sets {
    parents: Vec<usize>,
}

impl Sets {
    /// Each row alone.
    pub(super) fn reset(&mut self, rows: usize) {
        self.parents.clear();
        self.parents.extend(0..rows);
    }

    pub(super) fn join(&mut self, rows: [usize; 2]) {
        let [a, b] = rows.map(|row| self.first(row));
        self.parents[a.max(b)] = a.min(b);
    }

    pub(super) fn first(&mut self, mut row: usize) -> usize {
        while self.parents[row] != row {
            self.parents[row] = self.parents[self.parents[row]];
            row = self.parents[row];
        }
        row
    }
}
