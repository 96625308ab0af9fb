//! Draws how many problems each tool settles within a given time.

const COLOURS: [&str; 4] = ["#0b62c4", "#1a7f37", "#c2570c", "#5b6470"];
/// The resolution of the CPU clock, in seconds.
const FASTEST: f64 = 0.01;

/// The SVG for each tool's name and the seconds of each problem that it settled.
pub fn draw(series: &[(&str, Vec<f64>)], problems: usize, limit: f64) -> String {
    let x = |count: usize| 60.0 + 560.0 * count as f64 / problems as f64;
    let y = |seconds: f64| {
        320.0 - 290.0 * (seconds.max(FASTEST) / FASTEST).ln() / (limit / FASTEST).ln()
    };
    let text = |x: f64, y: f64, anchor: &str, colour: &str, words: &str| {
        format!(
            r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}" fill="{colour}">{words}</text>"#
        )
    };
    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 370" font-family="sans-serif" font-size="13">"#.to_owned(),
        r#"<rect width="640" height="370" fill="white"/>"#.to_owned(),
        text(340.0, 360.0, "middle", "black", &format!("problems settled, of {problems}")),
        text(10.0, 16.0, "start", "black", "CPU-seconds for one problem"),
    ];
    for seconds in [0.01, 0.1, 1.0, 10.0].into_iter().filter(|tick| *tick < limit).chain([limit]) {
        parts.push(format!(r#"<path d="M60 {:.0}H620" stroke="gainsboro"/>"#, y(seconds)));
        parts.push(text(52.0, y(seconds) + 4.0, "end", "black", &seconds.to_string()));
    }
    parts.extend(
        (0..=problems)
            .step_by(40)
            .map(|count| text(x(count), 340.0, "middle", "black", &count.to_string())),
    );
    for (rank, ((name, times), colour)) in series.iter().zip(COLOURS).enumerate() {
        let mut times = times.clone();
        times.sort_by(f64::total_cmp);
        let points: Vec<_> = (1..)
            .zip(&times)
            .map(|(count, time)| format!("{:.1},{:.1}", x(count), y(*time)))
            .collect();
        parts.push(format!(
            r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="2"/>"#,
            points.join(" ")
        ));
        parts.push(text(
            610.0,
            265.0 + 20.0 * rank as f64,
            "end",
            colour,
            &format!("{name}: {}", times.len()),
        ));
    }
    parts.join("\n") + "\n</svg>\n"
}
