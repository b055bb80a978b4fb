//! Guesses which name was meant by one that is unknown.

/// Longer names are not compared, since the cost is the product of the lengths.
const LONGEST_COMPARED: usize = 64;

/// The first of the candidates that are nearest to `word`, if a slip could explain the difference.
pub fn closest<T: AsRef<[u8]>>(word: &[u8], candidates: impl IntoIterator<Item = T>) -> Option<T> {
    let near = candidates.into_iter().filter_map(|candidate| {
        let name = candidate.as_ref();
        let longer = word.len().max(name.len());
        let most = (longer / 3).min(4);
        let is_plausible = longer <= LONGEST_COMPARED && word.len().abs_diff(name.len()) <= most && name != word;
        let slips = is_plausible.then(|| slips(word, name)).filter(|&slips| slips <= most)?;
        Some((slips, candidate))
    });
    near.min_by_key(|&(slips, _)| slips).map(|(_, candidate)| candidate)
}

/// The end of a message about the unknown `word`: a question, or nothing.
pub fn did_you_mean<T: AsRef<[u8]>>(word: &[u8], candidates: impl IntoIterator<Item = T>) -> String {
    closest(word, candidates).map_or(String::new(), |name| format!("; did you mean '{}'?", super::text(name.as_ref())))
}

/// How many letters must be added, dropped, changed or swapped with a neighbour. Case is free.
fn slips(a: &[u8], b: &[u8]) -> usize {
    let same = |i: usize, j: usize| a[i - 1].eq_ignore_ascii_case(&b[j - 1]);
    let mut rows = [[0; LONGEST_COMPARED + 1]; 3];
    for i in 0..=a.len() {
        rows.rotate_right(1);
        let [row, above, earlier] = &mut rows;
        for j in 0..=b.len() {
            row[j] = match (i, j) {
                (0, _) | (_, 0) => i + j,
                _ => (above[j] + 1).min(row[j - 1] + 1).min(above[j - 1] + usize::from(!same(i, j))),
            };
            if i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j) {
                row[j] = row[j].min(earlier[j - 2] + 1);
            }
        }
    }
    rows[0][b.len()]
}
