//! Fits a column of numbers as a sum of multiples of others.

const TOLERANCE: f64 = 1e-7;
/// Larger numbers would swamp the tolerance.
const LARGEST: i64 = 1 << 14;

/// Whole numbers with `scale * target = Σ coefficients[i] * columns[i] + constant` on `rows`.
#[derive(Debug, PartialEq, Eq)]
pub struct Fit {
    pub scale: i64,
    pub coefficients: Vec<i64>,
    pub constant: i64,
}

/// The fit that prefers earlier columns, if there is one and the rows are enough to mean it.
pub fn fit(target: &[Option<i64>], columns: &[&[Option<i64>]], rows: &[usize]) -> Option<Fit> {
    let small = |value: Option<i64>| value.filter(|n| n.abs() < LARGEST).map(|n| n as f64);
    let equation = |row: &usize| {
        let values = columns.iter().map(|column| column[*row]).chain([target[*row]]).map(small);
        [Some(1.0)].into_iter().chain(values).collect::<Option<Vec<f64>>>()
    };
    let mut matrix: Vec<Vec<f64>> = rows.iter().filter_map(equation).collect();
    let (last, mut pivots) = (columns.len() + 1, Vec::new());
    for column in 0..last {
        let rank = pivots.len();
        let best = (rank..matrix.len())
            .max_by(|a, b| matrix[*a][column].abs().total_cmp(&matrix[*b][column].abs()));
        let Some(best) = best.filter(|best| matrix[*best][column].abs() > TOLERANCE) else {
            continue;
        };
        matrix.swap(rank, best);
        let pivot: Vec<f64> =
            matrix[rank].iter().map(|value| value / matrix[rank][column]).collect();
        for row in &mut matrix {
            let factor = row[column];
            row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= factor * pivot);
        }
        matrix[rank] = pivot;
        pivots.push(column);
    }
    let spare = &matrix[pivots.len()..];
    if spare.len() < 6 || spare.iter().any(|row| row[last].abs() > TOLERANCE) {
        return None;
    }
    let mut solution = vec![0.0; last];
    pivots.iter().zip(&matrix).for_each(|(column, row)| solution[*column] = row[last]);
    (1..=6).find_map(|scale| {
        let whole = |value: &f64| {
            let scaled = value * scale as f64;
            ((scaled - scaled.round()).abs() < 1e-5).then_some(scaled.round() as i64)
        };
        let all: Vec<i64> = solution.iter().map(whole).collect::<Option<_>>()?;
        Some(Fit { scale, coefficients: all[1..].to_vec(), constant: all[0] })
    })
}

#[test]
fn a_sum_is_found_and_a_product_is_not() {
    let column = |f: fn(i64) -> i64| (0..30).map(|n| Some(f(n))).collect::<Vec<_>>();
    let (a, b) = (column(|n| n % 7), column(|n| n % 5));
    let rows: Vec<usize> = (0..30).collect();
    let sum = fit(&column(|n| 2 * (n % 7) - n % 5 + 3), &[&a, &b, &a], &rows);
    assert_eq!(sum, Some(Fit { scale: 1, coefficients: vec![2, -1, 0], constant: 3 }));
    assert_eq!(fit(&column(|n| n % 7 * (n % 5)), &[&a, &b], &rows), None);
}
