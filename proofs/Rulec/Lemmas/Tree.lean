import Rulec.Check.Tree
import Rulec.Lemmas.Division
import Rulec.Lemmas.Model

/-! Every assignment that satisfies the model goes down a checked tree to a `covered` leaf. -/

namespace Rulec

variable {σ : Assignment} {m : Model} {region box : Box}

namespace Box

theorem Holds.narrow (h : region.Holds σ) {x f} (keeps : ∀ s, σ x ∈ s → σ x ∈ f s) : (region.narrow x f).Holds σ := by
  fun_induction Box.narrow x f region <;> simp_all

theorem Holds.restrict (h : region.Holds σ) (inside : box.Holds σ) : (region.restrict box).Holds σ := by
  induction box generalizing region with
  | nil => exact h
  | cons entry rest ih =>
    rw [holds_cons] at inside
    exact ih (h.narrow fun _ mem => IntSet.mem_inter.mpr ⟨mem, inside.1⟩) inside.2

theorem Holds.get (h : region.Holds σ) {x s} (found : region.get x = .ok s) : σ x ∈ s :=
  h _ (mem_of_lookup (need_ok.mp found))

theorem Holds.of_covers (h : region.Holds σ) (covers : box.covers region = true) : box.Holds σ := by
  intro entry mem
  obtain ⟨s, found, subset⟩ := (Option.any_eq_true ..).mp (List.all_eq_true.mp covers entry mem)
  exact IntSet.mem_of_subset subset (h _ (mem_of_lookup found))

theorem Holds.meets (inside : box.Holds σ) (h : region.Holds σ) : box.meets region = true :=
  List.all_eq_true.mpr fun entry mem => (Option.all_eq_true ..).mpr fun _ found =>
    IntSet.meets_of_mem (h _ (mem_of_lookup found)) (inside entry mem)

theorem Holds.least (h : region.Holds σ) {terms q} (ok : region.least terms = .ok q) : q ≤ Form.sum σ terms := by
  induction terms generalizing q with
  | nil => cases ok; exact Rat.le_refl
  | cons term rest ih =>
    rw [Box.least] at ok; unpack ok
    obtain ⟨s, found, r, ok, rfl⟩ := ok
    have := ih ok
    rw [Form.sum]
    split <;> rename_i sign
    · have := Rat.mul_le_mul_of_nonneg_left (Rat.intCast_le_intCast.mpr (IntSet.least_le (h.get found))) sign
      grind
    · have := Rat.mul_le_mul_of_nonneg_left (c := -term.2)
        (Rat.intCast_le_intCast.mpr (IntSet.le_greatest (h.get found))) (by grind)
      grind

theorem Holds.fixed (h : region.Holds σ) {terms q} (ok : region.fixed terms = .ok q) : q = Form.sum σ terms := by
  induction terms generalizing q with
  | nil => cases ok; rfl
  | cons term rest ih =>
    rw [Box.fixed] at ok; unpack ok
    obtain ⟨s, found, single, r, ok, rfl⟩ := ok
    have := IntSet.least_le (h.get found)
    have := IntSet.le_greatest (h.get found)
    rw [Form.sum, ih ok, show σ term.1 = s.least by omega]

end Box

theorem sublist_filter {α} {a b : List α} {p} (sub : a.Sublist b) (all : ∀ x ∈ a, p x = true) :
    a.Sublist (b.filter p) :=
  List.filter_eq_self.mpr all ▸ sub.filter p

theorem weigh_sound {fact start weights sum} (ok : weigh fact start weights = .ok sum)
    (facts : ∀ i f, fact i = some f → f.eval σ ≤ 0) (h : start.eval σ ≤ 0) : sum.eval σ ≤ 0 := by
  induction weights generalizing start with
  | nil => cases ok; exact h
  | cons entry rest ih =>
    rw [weigh] at ok; unpack ok
    obtain ⟨f, found, pos, ok⟩ := ok
    have := Rat.mul_le_mul_of_nonneg_left (facts _ f found) (Rat.le_of_lt pos)
    exact ih ok (by rw [Form.eval_addScaled]; grind)

theorem Mode.whole_le_iff (mode : Mode) (q : Rat) (k : Int) :
    mode.whole q ≤ k ↔ if mode.includesLimit k then q ≤ mode.limit k else q < mode.limit k := by
  have moves := mode.whole_moves q
  have odd (even : mode = .halfEven) := even ▸ Mode.whole_odd q
  generalize mode.whole q = n at moves odd
  have cast {i j : Int} (le : i + 1 ≤ j) : (i : Rat) + 1 ≤ j := by simpa using Rat.intCast_le_intCast.mpr le
  have sign : (0 ≤ k ∧ (0 : Rat) ≤ k) ∨ (k < 0 ∧ (k : Rat) + 1 ≤ 0) :=
    (Int.lt_or_le k 0).symm.imp (fun h => ⟨h, Rat.intCast_nonneg.mpr h⟩) fun h => ⟨h, cast (j := 0) h⟩
  have near : (n < k ∧ (n : Rat) + 1 ≤ k) ∨ (n = k ∧ (n : Rat) = k) ∨ (n = k + 1 ∧ (n : Rat) = k + 1)
      ∨ (k + 1 < n ∧ (k : Rat) + 1 + 1 ≤ n) := by
    rcases show n < k ∨ n = k ∨ n = k + 1 ∨ k + 1 < n by omega with h | h | h | h
    · exact .inl ⟨h, cast h⟩
    · simp [h]
    · simp [h]
    · exact .inr (.inr (.inr ⟨h, by simpa using cast h⟩))
  clear cast
  cases mode <;> simp only [Moves, includesLimit, limit, decide_eq_true_eq] at moves ⊢
  all_goals generalize (n : Rat) = rounded, (k : Rat) = count at *; grind (splits := 20)

theorem quotientCases_hold {x} {a b : Form} {mode : Mode} {grid} (pos : 0 < grid) (k : Int)
    (value : σ x = mode.whole (quotient (a.eval σ) (b.eval σ) / grid)) :
    ∃ facts ∈ quotientCases x mode a b grid k, Facts.Hold facts σ := by
  simp only [quotientCases, List.mem_cons, exists_eq_or_imp, Facts.hold_append]
  rw [quotient] at value
  split at value <;> rename_i sign
  · have positive : Facts.Hold (Cmp.gt.facts b (.const 0)) σ := Cmp.lt_facts (by simpa using sign)
    have side := mode.whole_le_iff (a.eval σ / b.eval σ / grid) k
    simp only [← value, div_le_iff pos, div_le_iff sign, Rat.div_lt_iff pos, Rat.div_lt_iff sign] at side
    by_cases below : σ x ≤ k
    · refine .inr (.inl ⟨⟨positive, Cmp.facts_hold ?_⟩, Cmp.count_le below⟩)
      split <;> simp_all [Cmp.holds]
    · refine .inr (.inr (.inl ⟨⟨positive, Cmp.facts_hold ?_⟩, Cmp.count_ge (Int.not_le.mp below)⟩))
      rw [side] at below
      split <;> rename_i included <;> simpa [included, Cmp.holds, Rat.not_le, Rat.not_lt] using below
  · exact .inl ⟨Cmp.le_facts (by simpa using Rat.not_lt.mp sign),
      Cmp.eq_facts (by simp [value, Rat.div_def, Mode.whole_zero])⟩

theorem rootCases_hold {x} {a : Form} (k : Nat) (value : σ x = floorRoot (a.eval σ)) :
    ∃ facts ∈ rootCases x a k, Facts.Hold facts σ := by
  have side := value ▸ floorRoot_le (a := a.eval σ) (k := k)
  by_cases below : σ x ≤ k
  · exact ⟨_, .head _, Facts.hold_append.mpr ⟨Cmp.lt_facts (Form.eval_const.symm ▸ side.mp below), Cmp.count_le below⟩⟩
  · refine ⟨_, .tail _ (.head _), Facts.hold_append.mpr ⟨Cmp.le_facts ?_, Cmp.count_ge (Int.not_le.mp below)⟩⟩
    rw [Form.eval_const]; exact Rat.not_lt.mp (mt side.mpr below)

theorem Line.signs (left right : Line) (a b : Form) :
    Facts.Hold (Cmp.lt.facts (left.at a) (.const 0)) σ ∨ Facts.Hold (Cmp.lt.facts (right.at b) (.const 0)) σ
      ∨ ∀ product : Form,
        left.slope * right.slope * (product.eval σ - a.eval σ * b.eval σ) ≤ (left.expand right product a b).eval σ := by
  by_cases first : (left.at a).eval σ < 0
  · exact .inl (Cmp.lt_facts (by simpa using first))
  by_cases second : (right.at b).eval σ < 0
  · exact .inr (.inl (Cmp.lt_facts (by simpa using second)))
  have nonneg := Rat.mul_nonneg (Rat.not_lt.mp first) (Rat.not_lt.mp second)
  refine .inr (.inr fun product => ?_)
  have split : (left.expand right product a b).eval σ = (left.at a).eval σ * (right.at b).eval σ
      + left.slope * right.slope * (product.eval σ - a.eval σ * b.eval σ) := by
    clear first second nonneg
    simp only [expand, Line.at, Form.eval_addScaled, Form.eval_const]; grind
  simpa only [split, Rat.zero_add] using Rat.add_le_add_right.mpr nonneg

theorem productSigns_hold {product a b : Form} (left right : Line) (value : product.eval σ = a.eval σ * b.eval σ) :
    ∃ facts ∈ productSigns left right product a b, Facts.Hold facts σ := by
  simp only [productSigns, List.mem_cons, exists_eq_or_imp]
  refine (left.signs right a b).imp_right (.imp_right fun bound => .inl (Cmp.le_facts ?_))
  simpa [value, Rat.sub_self] using bound product

theorem quotientSigns_hold {x} {a b : Form} {mode : Mode} {grid} {left right : Line}
    (slopes : left.slope * right.slope ≠ 0) (value : σ x = mode.whole (quotient (a.eval σ) (b.eval σ) / grid)) :
    ∃ facts ∈ quotientSigns left right x a b grid, Facts.Hold facts σ := by
  simp only [quotientSigns, List.mem_cons, exists_eq_or_imp, Facts.hold_append]
  rw [quotient] at value
  split at value <;> rename_i sign
  case isFalse => exact .inl ⟨Cmp.le_facts (by simpa using Rat.not_lt.mp sign),
    Cmp.eq_facts (by simp [value, Rat.div_def, Mode.whole_zero])⟩
  refine .inr ((left.signs right (.var x) b).imp_right (.imp_right fun bound => .inl (Cmp.lt_facts ?_)))
  refine Std.lt_of_lt_of_le ?_ (bound _)
  have near := value ▸ mode.whole_near (a.eval σ / b.eval σ / grid)
  have below := Rat.mul_lt_mul_of_pos_right near.1 sign
  have above := Rat.mul_lt_mul_of_pos_right near.2 sign
  have exact : a.eval σ / b.eval σ / grid * b.eval σ = grid⁻¹ * a.eval σ := by
    rw [Rat.div_def _ grid, Rat.mul_comm _ grid⁻¹, Rat.mul_assoc, Rat.div_mul_cancel (Rat.ne_of_gt sign)]
  simp only [Form.eval_const, Form.eval_addScaled, Form.eval_scale, Form.eval_var, ← exact]
  clear value bound exact near
  generalize a.eval σ / b.eval σ / grid = ratio at *
  generalize left.slope * right.slope = slope, b.eval σ = divisor, (σ x : Rat) = count at *
  split
  · exact Rat.mul_pos ‹_› (by grind)
  · have := Rat.mul_pos (a := -slope) (b := count * divisor - (ratio - 1) * divisor) (by grind) (by grind)
    grind

theorem Variable.Holds.signs {v : Variable} {left right cases} (holds : v.Holds σ)
    (ok : v.signs left right = .ok cases) :
    ∃ facts ∈ cases, Facts.Hold facts σ := by
  rw [Variable.signs] at ok
  split at ok <;> unpack ok
  · exact ok ▸ productSigns_hold left right (holds.product _ _ _ ‹_›)
  · exact ok.2 ▸ quotientSigns_hold ok.1 (holds.quotient _ _ _ _ ‹_›).2

/-- The assignment is in the branch, and those of `rows` that it matches are still live. -/
structure Branch.Has (b : Branch) (σ : Assignment) (matching rows : List (Row × Box)) : Prop where
  region : b.region.Holds σ
  path : Facts.Hold b.path.toList σ
  live : matching.Sublist b.live
  holds : ∀ entry ∈ matching, entry.2.Holds σ
  known : b.live.Sublist rows

variable {b : Branch} {matching rows : List (Row × Box)}

theorem Branch.Has.assume (h : b.Has σ matching rows) {a : Alternative} (holds : a.Holds σ) :
    (b.assume a).Has σ matching rows :=
  ⟨h.region.restrict holds.1, by simpa [Branch.assume] using ⟨h.path, holds.2⟩, h.live, h.holds, h.known⟩

theorem Branch.Has.filter (h : b.Has σ matching rows) (inside : region.Holds σ) :
    matching.Sublist (b.live.filter (·.2.meets region)) :=
  sublist_filter h.live fun entry mem => (h.holds entry mem).meets inside

theorem Branch.Has.narrow (h : b.Has σ matching rows) {x s} (mem : σ x ∈ s) : (b.narrow x s).Has σ matching rows := by
  refine ⟨h.region.narrow fun _ _ => mem, h.path, sublist_filter h.live fun entry listed => ?_, h.holds,
    List.filter_sublist.trans h.known⟩
  exact (Option.all_eq_true ..).mpr fun _ found =>
    IntSet.meets_of_mem mem (h.holds entry listed _ (mem_of_lookup found))

theorem Node.children_sound {leaf node children} (holds : m.Holds σ) (h : b.Has σ matching rows)
    (ok : Node.children m leaf b node = .ok children) :
    (∃ child ∈ children, child.Has σ matching rows) ∨ ∃ row pairs, node = .covered row pairs
        ∧ leaf b row pairs = .ok () := by
  cases node <;> simp only [Node.children] at ok <;> unpack ok
  case split x set =>
    obtain ⟨s, found, rfl⟩ := ok
    have mem := h.region.get found
    by_cases inside : σ x ∈ set
    · exact .inl ⟨_, .head _, h.narrow (by simp [mem, inside])⟩
    · exact .inl ⟨_, .tail _ (.head _), h.narrow (by simp [mem, inside])⟩
  case cut form bound =>
    obtain ⟨whole, -, rfl⟩ := ok
    obtain ⟨n, hn⟩ := Form.eval_multiple whole σ
    rw [Rat.mul_one] at hn
    by_cases below : n ≤ bound
    · refine .inl ⟨_, .head _, h.assume ⟨Box.holds_nil, Cmp.le_facts ?_⟩⟩
      rwa [hn, Form.eval_const, Rat.intCast_le_intCast]
    · refine .inl ⟨_, .tail _ (.head _), h.assume ⟨Box.holds_nil, Cmp.le_facts ?_⟩⟩
      rw [hn, Form.eval_const, Rat.intCast_le_intCast]; omega
  case cases x listed =>
    obtain ⟨v, found, all, choice, -, complete, rfl⟩ := ok
    obtain ⟨a, mem, met⟩ := (holds.find found).2.choice all choice
    obtain ⟨i, at_i⟩ := Array.getElem?_of_mem mem
    have := List.all_eq_true.mp complete (a, i) (by simpa [List.mem_zipIdx_iff_getElem?] using at_i)
    exact .inl ⟨_, List.mem_filterMap.mpr ⟨i, by simpa [met.1.meets h.region] using this, by simp [at_i]⟩, h.assume met⟩
  case product x right =>
    obtain ⟨v, found, ⟨p, l, r⟩, product, value, fixed, rfl⟩ := ok
    refine .inl ⟨_, .head _, h.assume ⟨Box.holds_nil, Cmp.eq_facts ?_⟩⟩
    rw [(holds.find found).2.product p l r product, Form.eval_scale, h.region.fixed fixed]
    cases right
    · rfl
    · exact Rat.mul_comm ..
  case quotient x count =>
    obtain ⟨v, found, _, quotient, rfl⟩ := ok
    obtain ⟨rfl, met⟩ := holds.find found
    obtain ⟨pos, value⟩ := met.quotient _ _ _ _ quotient
    obtain ⟨facts, mem, hold⟩ := quotientCases_hold pos count value
    exact .inl ⟨_, List.mem_map_of_mem mem, h.assume ⟨Box.holds_nil, hold⟩⟩
  case root x count =>
    obtain ⟨v, found, _, root, rfl⟩ := ok
    obtain ⟨rfl, met⟩ := holds.find found
    obtain ⟨facts, mem, hold⟩ := rootCases_hold count (met.root _ root)
    exact .inl ⟨_, List.mem_map_of_mem mem, h.assume ⟨Box.holds_nil, hold⟩⟩
  case signs x left right =>
    obtain ⟨v, found, cases, signs, rfl⟩ := ok
    obtain ⟨facts, mem, hold⟩ := (holds.find found).2.signs signs
    exact .inl ⟨_, List.mem_map_of_mem mem, h.assume ⟨Box.holds_nil, hold⟩⟩
  case empty x =>
    obtain ⟨s, found, empty, -⟩ := ok
    exact (IntSet.not_mem_of_isEmpty empty (h.region.get found)).elim
  case absurd given path =>
    obtain ⟨start, givens, sum, paths, least, bound, impossible, -⟩ := ok
    have := weigh_sound paths (fun _ f found => h.path f (by simpa using Array.mem_of_getElem? found))
      (weigh_sound givens (fun _ f found => holds.2 f (List.mem_of_getElem? found)) (by simp))
    rcases impossible with positive | empty
    · have := h.region.least bound
      exfalso; simp only [Form.eval] at *; grind
    · obtain ⟨entry, mem, empty⟩ := List.any_eq_true.mp empty
      exact (IntSet.not_mem_of_isEmpty empty (h.region entry mem)).elim
  case earlier x j =>
    obtain ⟨v, found, box, row, s, got, above, covers, -⟩ := ok
    obtain ⟨rfl, v_holds⟩ := holds.find found
    have := v_holds.rows j box row (h.region.of_covers covers)
    obtain ⟨run, mem, low, -⟩ := h.region.get got
    have := of_decide_eq_true (List.all_eq_true.mp above run mem)
    omega
  case covered row pairs => exact .inr ⟨row, pairs, rfl, ok.1⟩

theorem walkTree_sound {leaf tree pending} (holds : m.Holds σ) (ok : walkTree m leaf tree pending = .ok ())
    (h : ∃ b ∈ pending, b.Has σ matching rows) :
    ∃ b row pairs, b.Has σ matching rows ∧ .covered row pairs ∈ tree ∧ leaf b row pairs = .ok () := by
  induction tree generalizing pending with
  | nil => cases pending <;> simp [walkTree, ensure_ok] at ok h
  | cons node rest ih =>
    obtain ⟨b, mem, has⟩ := h
    obtain _ | ⟨first, pending⟩ := pending
    · cases mem
    rw [walkTree] at ok; unpack ok
    obtain ⟨children, step, ok⟩ := ok
    have later (c : Branch) (mem : c ∈ children ++ pending) (has : c.Has σ matching rows) :
        ∃ b row pairs, b.Has σ matching rows ∧ .covered row pairs ∈ node :: rest ∧ leaf b row pairs = .ok () :=
      have ⟨b, row, pairs, has, mem, ok⟩ := ih ok ⟨c, mem, has⟩
      ⟨b, row, pairs, has, .tail _ mem, ok⟩
    rcases List.mem_cons.mp mem with rfl | mem
    · rcases Node.children_sound holds has step with ⟨c, mem, has⟩ | ⟨row, pairs, rfl, ok⟩
      · exact later c (by simp [mem]) has
      · exact ⟨b, row, pairs, has, .head _, ok⟩
    · exact later b (by simp [mem]) has

theorem Model.Holds.root (holds : m.Holds σ) (sub : matching.Sublist rows) (all : ∀ entry ∈ matching, entry.2.Holds σ) :
    (m.root rows).Has σ matching rows :=
  ⟨List.forall_mem_map.mpr fun v mem => (holds.1 v mem).domain, Facts.hold_nil, sub, all, .refl _⟩

theorem Model.Holds.refuted (holds : m.Holds σ) {start tree} (ok : m.refutes start tree = .ok ()) : ¬start.Holds σ := by
  intro met
  obtain ⟨_, _, _, _, _, leaf⟩ := walkTree_sound holds ok ⟨_, .head _, (holds.root (.refl []) (by simp)).assume met⟩
  exact fail_ok.mp leaf

end Rulec
