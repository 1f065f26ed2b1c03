from playwright.sync_api import expect


def test_the_lessons_draw_their_formulas_and_charts_and_answer_the_controls(visit):
    visitor = visit("/learn")

    def formulas_are_typeset():
        expect(visitor.main.locator(".katex:visible").first).to_be_visible()
        expect(visitor.main.locator(".katex-error")).to_have_count(0)

    visitor.click("Reveal the best line")
    assert "Least squares" in [trace["name"] for trace in visitor.chart("hand_line_chart")]
    formulas_are_typeset()

    visitor.click("2 · Walk downhill")
    assert visitor.chart("parabola_chart")[-1]["size"] == 46
    with visitor.rerun():
        visitor.widget("descent_rate").get_by_role("slider").press("End")
    expect(visitor.main).to_contain_text("Diverged")
    formulas_are_typeset()

    visitor.click("3 · Solve it in one go")
    visitor.click("Add a second copy of the area column")
    expect(visitor.widget("houses_gram").locator("tbody tr")).to_have_count(6)
    formulas_are_typeset()

    visitor.click("4 · From line to probability")
    assert [trace["size"] for trace in visitor.chart("log_loss_chart")][2:] == [6, 6]
    formulas_are_typeset()
