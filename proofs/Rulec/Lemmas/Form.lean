import Rulec.Check.Form
import Rulec.Lemmas.Numbers

/-! Forms evaluate as the arithmetic that built them, and a true comparison gives true facts. -/

namespace Rulec

variable {σ : Assignment}

namespace Form

@[simp] theorem eval_const {q} : (const q).eval σ = q := by simp [const, eval, sum, Rat.zero_add]

@[simp] theorem eval_empty : ({} : Form).eval σ = 0 := eval_const

@[simp] theorem eval_var {x step} : (var x step).eval σ = σ x * step := by simp only [var, eval, sum]; grind

theorem sum_insert {x c terms} : sum σ (insert x c terms) = c * σ x + sum σ terms := by
  fun_induction insert x c terms <;> simp only [sum] <;> grind

@[simp] theorem eval_addScaled {f g : Form} {k} : (f.addScaled k g).eval σ = f.eval σ + k * g.eval σ := by
  have (terms : List (String × Rat)) :
      sum σ (terms.foldr (fun term => insert term.1 (k * term.2)) f.terms) = sum σ f.terms + k * sum σ terms := by
    induction terms with
    | nil => simp only [List.foldr_nil, sum]; grind
    | cons term rest ih => simp only [List.foldr_cons, sum_insert, ih, sum]; grind
  simp only [addScaled, eval, this]; grind

@[simp] theorem eval_scale {f : Form} {k} : (f.scale k).eval σ = k * f.eval σ := by simp [scale, Rat.zero_add]

@[simp] theorem eval_sub {f g : Form} : (f.sub g).eval σ = f.eval σ - g.eval σ := by
  simp only [sub, eval_addScaled]; grind

theorem eval_constant {f : Form} (h : f.terms = []) : f.eval σ = f.constant := by simp [eval, h, sum, Rat.zero_add]

theorem sum_multiple {step} {terms : List (String × Rat)} (h : terms.all (isMultiple ·.2 step) = true) :
    Multiple (sum σ terms) step := by
  induction terms with
  | nil => exact .zero
  | cons term rest ih =>
    simp only [List.all_cons, Bool.and_eq_true] at h
    exact .add (.trans ⟨σ term.1, Rat.mul_comm ..⟩ (.of_test h.1)) (ih h.2)

theorem eval_multiple {f : Form} {step} (h : f.onStep step = true) (σ : Assignment) : Multiple (f.eval σ) step := by
  simp only [onStep, Bool.and_eq_true] at h
  exact .add (sum_multiple h.2) (.of_test h.1)

theorem tighten_sound {f : Form} {strict : Bool} (h : if strict then f.eval σ < 0 else f.eval σ ≤ 0) :
    (f.tighten strict).eval σ ≤ 0 := by
  unfold tighten
  split
  · rename_i empty
    rw [eval_constant (List.isEmpty_iff.mp empty)] at h
    rw [eval_const, if_pos (by grind)]; exact Rat.le_refl
  · generalize gcdOf _ = d
    have scaled := eval_scale (σ := σ) (f := f) (k := d⁻¹)
    generalize scale d⁻¹ f = g at scaled
    dsimp only
    split
    · rename_i whole
      obtain ⟨n, hn⟩ := sum_multiple (σ := σ) whole.2
      have pos := Rat.inv_pos.mpr whole.1
      rw [eval, hn] at scaled
      rw [eval, hn, Rat.mul_one, ← Rat.intCast_add, Rat.intCast_nonpos]
      cases strict
      · have := Rat.mul_le_mul_of_nonneg_left h (Rat.le_of_lt pos)
        have : g.constant.ceil ≤ -n := Rat.ceil_le_iff.mpr (by rw [Rat.intCast_neg]; grind)
        simp; omega
      · have := Rat.mul_lt_mul_of_pos_left h pos
        have : g.constant.floor < -n := Rat.floor_lt_iff.mpr (by rw [Rat.intCast_neg]; grind)
        simp; omega
    · simp

end Form

@[simp] theorem Facts.hold_nil : Facts.Hold [] σ := by simp [Facts.Hold]

@[simp] theorem Facts.hold_append {a b} : Facts.Hold (a ++ b) σ ↔ Facts.Hold a σ ∧ Facts.Hold b σ :=
  List.forall_mem_append

theorem Cmp.facts_hold {op : Cmp} {a b : Form} (h : op.holds (a.eval σ) (b.eval σ) = true) :
    Facts.Hold (op.facts a b) σ := by
  cases op <;> simp only [holds, decide_eq_true_eq] at h <;> simp [facts, Facts.Hold]
  all_goals try constructor
  all_goals apply Form.tighten_sound; simp; grind

theorem Cmp.le_facts {a b : Form} (h : a.eval σ ≤ b.eval σ) : Facts.Hold (Cmp.le.facts a b) σ :=
  Cmp.facts_hold (decide_eq_true h)

theorem Cmp.lt_facts {a b : Form} (h : a.eval σ < b.eval σ) : Facts.Hold (Cmp.lt.facts a b) σ :=
  Cmp.facts_hold (decide_eq_true h)

theorem Cmp.eq_facts {a b : Form} (h : a.eval σ = b.eval σ) : Facts.Hold (Cmp.eq.facts a b) σ :=
  Cmp.facts_hold (decide_eq_true h)

theorem Cmp.count_le {x} {k : Int} (h : σ x ≤ k) : Facts.Hold (Cmp.le.facts (.var x) (.const k)) σ :=
  Cmp.le_facts (by rwa [Form.eval_var, Form.eval_const, Rat.mul_one, Rat.intCast_le_intCast])

theorem Cmp.count_ge {x} {k : Int} (h : k ≤ σ x) : Facts.Hold (Cmp.ge.facts (.var x) (.const k)) σ :=
  Cmp.le_facts (by rwa [Form.eval_var, Form.eval_const, Rat.mul_one, Rat.intCast_le_intCast])

theorem Cmp.exists_opposite {op : Cmp} {a b} (h : ¬op.holds a b = true) :
    ∃ other ∈ op.opposites, other.holds a b = true := by
  cases op <;> simp [holds, opposites] at h ⊢ <;> grind

end Rulec
