import Rulec.Lemmas.Slot

/-! The form that is built for an expression has the expression's value. -/

namespace Rulec

variable {σ : Assignment} {m m' : Model} {P : Assignment → Prop} {x : String}

theorem Mode.bounds_hold {mode : Mode} {d : Form} (h : mode.Moves (d.eval σ)) : Facts.Hold (mode.bounds d) σ := by
  cases mode <;> refine Facts.hold_append.mpr ⟨Cmp.facts_hold ?_, Cmp.facts_hold ?_⟩
  all_goals rw [Form.eval_const]; first | exact decide_eq_true h.1 | exact decide_eq_true h.2

theorem Mode.choice_holds {mode : Mode} {u : Form} (rounded : σ x = mode.whole (u.eval σ))
    (half : mode = .halfEven → σ (x ++ "/2") = σ x / 2) : ∃ a ∈ mode.choice x u, a.Holds σ := by
  have moves := mode.whole_moves (u.eval σ)
  rw [← rounded] at moves
  have grows : ((Form.var x).sub u).eval σ = σ x - u.eval σ := by simp
  rw [Mode.choice]
  split <;> rename_i even
  · subst even
    have half := half rfl
    by_cases odd : σ x % 2 = 1
    · have near := Mode.whole_odd (u.eval σ) (rounded ▸ odd)
      rw [← rounded, ← grows] at near
      refine ⟨_, .tail _ (.head _), Box.holds_nil, Facts.hold_append.mpr ⟨Cmp.eq_facts ?_, Facts.hold_append.mpr
        ⟨Cmp.lt_facts (Form.eval_const.symm ▸ near.1), Cmp.lt_facts (Form.eval_const.symm ▸ near.2)⟩⟩⟩
      simp [show σ x = σ (x ++ "/2") * 2 + 1 by omega, Rat.sub_eq_add_neg]
    · refine ⟨_, .head _, Box.holds_nil, Facts.hold_append.mpr ⟨Cmp.eq_facts ?_, Mode.bounds_hold ?_⟩⟩
      · simp [show σ x = σ (x ++ "/2") * 2 by omega]
      · rw [grows]; simp only [Moves] at moves ⊢; clear half odd rounded; grind
  · by_cases sign : 0 ≤ u.eval σ
    · exact ⟨_, .head _, Box.holds_nil, Facts.hold_append.mpr
        ⟨Cmp.facts_hold (by simpa [Cmp.holds]), Mode.bounds_hold (grows ▸ moves.1 sign)⟩⟩
    · have sign := Rat.not_le.mp sign
      exact ⟨_, .tail _ (.head _), Box.holds_nil, Facts.hold_append.mpr
        ⟨Cmp.facts_hold (by simpa [Cmp.holds]), Mode.bounds_hold (by simpa using moves.2 sign)⟩⟩

theorem Model.Sat.round {mode a grid domain q} (sat : m.Sat P) (ok : m.round x mode a grid domain = .ok m')
    (value : ∀ σ, P σ → a.eval σ = q) (mem : mode.whole (q / grid) ∈ domain) :
    m'.Sat fun σ => P σ ∧ σ x = mode.whole (q / grid) := by
  rw [Model.round] at ok; unpack ok
  obtain ⟨halved, half, ok⟩ := ok
  have sat : halved.Sat fun σ => P σ ∧ (mode = .halfEven → σ (x ++ "/2") = mode.whole (q / grid) / 2) := by
    split at half
    · refine (sat.declare half (mode.whole (q / grid) / 2) fun σ _ is => Variable.holds_plain ?_).mono fun σ p =>
        ⟨p.1, fun _ => p.2⟩
      have := IntSet.least_le mem
      have := IntSet.le_greatest mem
      dsimp only at is
      rw [IntSet.mem_range]; omega
    · cases half; exact sat.mono fun σ p => ⟨p, by simp [*]⟩
  refine (sat.declare ok _ fun σ p (is : σ x = _) => Variable.holds_choice (is ▸ mem) ?_).mono fun σ p => ⟨p.1.1, p.2⟩
  exact Mode.choice_holds (by rw [is, Form.eval_scale, value σ p.1, Rat.mul_comm, Rat.div_def]) (is ▸ p.2)

theorem Built.extreme_sound {b out : Built} {extent op a p q r} (sat : b.model.Sat P)
    (ok : b.extreme x extent op a = .ok out)
    (values : ∀ σ, P σ → a.eval σ = p ∧ b.form.eval σ = q) (result : r = if op.holds p q then p else q)
    (inside : extent.Holds r) :
    out.model.Sat fun σ => P σ ∧ out.form.eval σ = r := by
  rw [Built.extreme] at ok; unpack ok
  generalize gcdOf _ = step at ok
  obtain ⟨⟨pos, onA, onB⟩, model, ok, rfl⟩ := ok
  obtain ⟨n, rfl⟩ : Multiple r step := by
    obtain ⟨σ, -, known⟩ := sat.witness
    rw [result, ← (values σ known).1, ← (values σ known).2]
    split <;> exact Form.eval_multiple ‹_› σ
  refine (sat.declare ok n fun σ known (is : σ x = n) => Variable.holds_choice (is ▸ inside.mem_codes pos) ?_).mono
    fun σ known => ⟨known.1, by rw [Form.eval_var, ← known.2]⟩
  obtain ⟨rfl, rfl⟩ := values σ known
  split at result <;> rename_i holds
  · exact ⟨_, .head _, Box.holds_nil, Facts.hold_append.mpr ⟨Cmp.facts_hold holds, Cmp.eq_facts (by simp [is, result])⟩⟩
  · obtain ⟨other, mem, holds⟩ := Cmp.exists_opposite holds
    exact ⟨_, .tail _ (List.mem_map_of_mem mem), Box.holds_nil,
      Facts.hold_append.mpr ⟨Cmp.facts_hold holds, Cmp.eq_facts (by simp [is, result])⟩⟩

theorem Built.product_sound {b out : Built} {extent a p q} (sat : b.model.Sat P) (ok : b.product x extent a = .ok out)
    (values : ∀ σ, P σ → a.eval σ = p ∧ b.form.eval σ = q) (inside : extent.Holds (p * q)) :
    out.model.Sat fun σ => P σ ∧ out.form.eval σ = p * q := by
  rw [Built.product] at ok; unpack ok
  obtain ⟨⟨pos, onA, onB⟩, model, ok, rfl⟩ := ok
  obtain ⟨n, product⟩ : Multiple (p * q) (a.step * b.form.step) := by
    obtain ⟨σ, -, known⟩ := sat.witness
    obtain ⟨rfl, rfl⟩ := values σ known
    exact (Form.eval_multiple onA σ).mul (Form.eval_multiple onB σ)
  refine (sat.declare ok n fun σ known (is : σ x = n) => ⟨?_, nofun, by simp, ?_, nofun, nofun⟩).mono
    fun σ known => ⟨known.1, by rw [Form.eval_var, product, ← known.2]⟩
  · exact is ▸ (product ▸ inside).mem_codes pos
  · rintro _ _ _ ⟨⟩; simp [values σ known, product, is]

theorem Built.arith_sound {b out : Built} {extent op a p q} (sat : b.model.Sat P) (ok : b.arith x extent a op = .ok out)
    (values : ∀ σ, P σ → a.eval σ = p ∧ b.form.eval σ = q) (inside : extent.Holds (op.apply p q)) :
    out.model.Sat fun σ => P σ ∧ out.form.eval σ = op.apply p q := by
  cases op <;> simp only [Built.arith] at ok
  case add | sub => cases ok; exact sat.mono fun σ known => ⟨known, by simp [values σ known, Op.apply]⟩
  case min | max =>
    exact extreme_sound sat ok values
      (by simp only [Op.apply, Cmp.holds, decide_eq_true_eq]; clear values; grind) inside
  case mul =>
    split at ok <;> rename_i left
    · cases ok; exact sat.mono fun σ known =>
        ⟨known, by simp [← Form.eval_constant (σ := σ) left, values σ known, Op.apply]⟩
    split at ok <;> rename_i right
    · cases ok
      exact sat.mono fun σ known =>
        ⟨known, by simp [← Form.eval_constant (σ := σ) right, values σ known, Op.apply, Rat.mul_comm]⟩
    · exact product_sound sat ok values inside

theorem Model.Sat.remainder {a extent modulus} {n : Int} (sat : m.Sat P)
    (ok : m.remainder x a extent modulus = .ok m') (pos : 0 < modulus) (value : ∀ σ, P σ → a.eval σ = n)
    (inside : extent.Holds n) : m'.Sat fun σ => P σ ∧ σ x = n % modulus := by
  rw [Model.remainder] at ok; unpack ok
  obtain ⟨_, whole, ok⟩ := ok
  have floor : ((n : Rat) / modulus).floor = n / modulus := floor_int_div (m := modulus) (by omega)
  have mono {p q : Rat} (le : p ≤ q) := Rat.floor_monotone (div_le_div (Rat.natCast_pos.mpr pos) le)
  have sat := sat.declare whole (n / modulus) fun σ _ (is : σ (x ++ "/2") = _) => Variable.holds_plain
    (is ▸ floor ▸ IntSet.mem_range.mpr ⟨mono inside.1, mono inside.2.1⟩)
  refine (sat.declare ok (n % modulus) fun σ known (is : σ x = _) => Variable.holds_choice ?_
    ⟨_, .head _, Box.holds_nil, Cmp.eq_facts ?_⟩).mono fun σ known => ⟨known.1.1, known.2⟩
  · exact is ▸ IntSet.mem_range.mpr
      ⟨Int.emod_nonneg _ (by omega), Int.le_sub_one_of_lt (Int.emod_lt_of_pos _ (by omega))⟩
  · rw [value σ known.1, Form.eval_addScaled, Form.eval_var, Form.eval_var, is, known.2, Rat.mul_one, Rat.mul_one,
      ← Rat.intCast_natCast, ← Rat.intCast_mul, ← Rat.intCast_add, Int.emod_add_mul_ediv]

theorem Extent.Holds.mem_whole {extent : Extent} {n : Int} (inside : extent.Holds n) : n ∈ extent.codes 1 :=
  Extent.Holds.mem_codes (by rwa [Rat.mul_one]) (by decide)

variable [Strings] {slots : Slots} {env : Env}

theorem Kind.amount_ordered {k : Kind} (ordered : k.ordered = true) (v : Value) :
    k.amount v = v.number := if_pos ordered

/-- A value whose amount is that of a form is on any step that the form is on. -/
theorem Slot.holds_of_form {static : Static} {v step} {f : Form} (h : static.Holds v) (pos : 0 < step)
    (onStep : f.onStep step = true) (value : f.eval σ = static.type.kind.amount v) : Slot.Holds ⟨static, step⟩ v := by
  refine ⟨h, pos, ?_⟩
  cases ordered : static.type.kind.ordered
  · exact Ty.number_zero h.1 ordered ▸ .zero
  · exact Kind.amount_ordered ordered v ▸ value ▸ Form.eval_multiple onStep σ

theorem Built.select_sound {b out : Built} {static : Static} {arms v} (sat : b.model.Sat P)
    (ok : b.select x static arms = .ok out) (h : static.Holds v) (present : v ≠ .absent)
    (chosen : ∀ σ, P σ → ∃ arm ∈ arms, arm.1.Holds σ ∧ arm.2.eval σ = static.type.kind.amount v) :
    out.model.Sat fun σ => P σ ∧ out.form.eval σ = static.type.kind.amount v := by
  rw [Built.select] at ok; unpack ok
  generalize gcdOf _ = step at ok
  obtain ⟨⟨pos, onStep⟩, model, ok, rfl⟩ := ok
  have holds : Slot.Holds ⟨static, step⟩ v := by
    obtain ⟨σ, -, known⟩ := sat.witness
    obtain ⟨arm, mem, -, value⟩ := chosen σ known
    exact Slot.holds_of_form h pos (List.all_eq_true.mp onStep arm mem) value
  refine (sat.declare ok (Slot.code ⟨static, step⟩ v) fun σ known (is : σ x = _) =>
    Variable.holds_choice (is ▸ holds.mem_present.mpr present) ?_).mono
    fun σ known => ⟨known.1, holds.eval_form present known.2⟩
  obtain ⟨arm, mem, met, value⟩ := chosen σ known
  exact ⟨_, List.mem_map_of_mem mem, met.1,
    Facts.hold_append.mpr ⟨met.2, Cmp.eq_facts ((holds.eval_form present is).trans value.symm)⟩⟩

theorem Expr.listed_of_isListed {e : Expr} {kind} (h : e.isListed kind = true) : e.eval env ∈ kind.listed := by
  cases e <;> simp_all [isListed, eval]

/-- Comparing the amounts gives the comparison's value, except that two strings may share a code. -/
theorem Expr.compare_amounts {scope op} {a b : Expr} (valid : (compare op a b).Valid scope env) (h : scope.Holds env)
    {kind} (is : kind = (a.type scope).kind) :
    (compare op a b).eval env = .bool (op.holds (kind.amount (a.eval env)) (kind.amount (b.eval env)))
    ∨ ((compare op a b).eval env = .bool false ∧ kind.amount (a.eval env) = kind.amount (b.eval env)
      ∧ (kind ≠ .string || a.isListed kind || b.isListed kind) = false) := by
  have agree := valid.agree
  simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true', Bool.or_eq_true, decide_eq_true_eq] at agree
  have ha := ((valid.part a).holds h).1
  have hb := ((valid.part b).holds h).1
  have same := Ty.kind_of_agrees agree.1.2
  have pa := Ty.not_absent ha agree.1.1.1
  have pb := Ty.not_absent hb agree.1.1.2
  subst is
  cases ordered : (a.type scope).kind.ordered
  · obtain rfl : op = .eq := by simpa [ordered] using agree.2
    have ha : (a.type scope).kind.Has _ := Kind.has_of_admits ha ordered pa
    have hb : (a.type scope).kind.Has _ := same ▸ Kind.has_of_admits hb (same ▸ ordered) pb
    simp only [eval, Cmp.holds, Kind.amount, ordered, Bool.false_eq_true, if_false,
      Rat.natCast_inj, Value.bool.injEq, decide_eq_decide]
    by_cases equal : a.eval env = b.eval env
    · simp [equal]
    by_cases codes : (a.type scope).kind.code (a.eval env) = (a.type scope).kind.code (b.eval env)
    · have la : a.eval env ∉ (a.type scope).kind.listed := fun listed => equal (hb.code_inj listed codes.symm).symm
      have lb : b.eval env ∉ (a.type scope).kind.listed := fun listed => equal (ha.code_inj listed codes)
      refine .inr ⟨by simp [equal], codes, ?_⟩
      simp only [Bool.or_eq_false_iff, decide_eq_false_iff_not, Decidable.not_not]
      exact ⟨⟨(ha.resolve_left la).1, Bool.eq_false_iff.mpr (mt listed_of_isListed la)⟩,
        Bool.eq_false_iff.mpr (mt listed_of_isListed lb)⟩
    · simp [equal, codes]
  · left
    rw [Kind.amount_ordered ordered, Kind.amount_ordered ordered]
    cases op <;> simp only [eval]
    rw [Ty.eq_num ha ordered pa, Ty.eq_num hb (same ▸ ordered) pb]
    exact congrArg Value.bool (decide_eq_decide.mpr ⟨Value.num.inj, congrArg Value.num⟩)

theorem Model.Sat.compare {scope op fa fb} {a b : Expr} (sat : m.Sat P)
    (ok : m.compare x (a.type scope).kind op a b fa fb = .ok m')
    (valid : (Expr.compare op a b).Valid scope env) (h : scope.Holds env)
    (values : ∀ σ, P σ → fa.eval σ = (a.type scope).kind.amount (a.eval env)
    ∧ fb.eval σ = (b.type scope).kind.amount (b.eval env)) :
    m'.Sat fun σ => P σ ∧ σ x = Kind.bool.code ((Expr.compare op a b).eval env) := by
  have agree := valid.agree
  simp only [Expr.operandsAgree, Bool.and_eq_true] at agree
  rw [← Ty.kind_of_agrees agree.1.2] at values
  refine sat.declare ok _ fun σ known (is : σ x = _) => ?_
  have amounts := Expr.compare_amounts valid h rfl
  rw [← (values σ known).1, ← (values σ known).2] at amounts
  rcases amounts with value | ⟨value, same, inexact⟩ <;> rw [value, Kind.code_bool] at is
  · split at is <;> rename_i holds <;> refine Variable.holds_choice (by simp [is]) ?_
    · exact ⟨_, .head _, by simp [is], Cmp.facts_hold holds⟩
    · obtain ⟨other, mem, holds⟩ := Cmp.exists_opposite holds
      exact ⟨_, .tail _ (List.mem_map_of_mem (List.mem_append_left _ mem)), by simp [is], Cmp.facts_hold holds⟩
  · refine Variable.holds_choice (by simp [is]) ?_
    rw [inexact]
    exact ⟨_, .tail _ (List.mem_map_of_mem (a := Cmp.eq) (by simp)), by simp [is], Cmp.eq_facts same⟩

theorem Expr.build_sound {owner count out} {e : Expr} (h : slots.Hold env) (valid : e.Valid slots.scope env)
    (present : (e.type slots.scope).optional = false) (sat : m.Sat P) (coded : ∀ σ, P σ → slots.Coded env σ)
    (ok : e.build slots owner m count = .ok out) :
    out.model.Sat fun σ => P σ ∧ out.form.eval σ = (e.type slots.scope).kind.amount (e.eval env) := by
  induction e generalizing m P count out
  all_goals have agree := valid.agree; have holds := valid.holds h.scope; rw [build] at ok; try unpack ok
  case name x =>
    subst ok
    exact sat.mono fun σ known => ⟨known, Slots.eval_form h (coded σ known) agree (Ty.not_absent holds.1 present)⟩
  case literal => subst ok; exact sat.mono fun σ known => ⟨known, Form.eval_const⟩
  case arith op a b iha ihb =>
    obtain ⟨left, okA, right, okB, ok⟩ := ok
    simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true'] at agree
    have ⟨oa, ob⟩ := Op.takes_ordered agree.2
    have sat := ihb (valid.part b) agree.1.2 (iha (valid.part a) agree.1.1 sat coded okA)
      (fun σ known => coded σ known.1) okB
    rw [Kind.amount_ordered oa, Kind.amount_ordered ob] at sat
    exact (Built.arith_sound sat ok (fun σ known => ⟨known.1.2, known.2⟩) (holds.2 _ rfl)).mono
      fun σ known => ⟨known.1.1.1, known.2.trans (Kind.amount_ordered holds.1 (.num _)).symm⟩
  case divide a c _ ih =>
    obtain ⟨built, ok, rfl⟩ := ok
    simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true', Bool.or_eq_true] at agree
    have ordered := agree.1.2.elim Kind.ordered_of_quantity Kind.ordered_of_scalar
    refine (ih (valid.part a) agree.1.1.1 sat coded ok).mono fun σ known =>
      ⟨known.1, .trans ?_ (Kind.amount_ordered holds.1 (.num _)).symm⟩
    rw [Form.eval_scale, known.2, Kind.amount_ordered ordered]; exact Rat.mul_comm ..
  case compare op a b iha ihb =>
    obtain ⟨left, okA, right, okB, model, ok, rfl⟩ := ok
    simp only [operandsAgree, Bool.and_eq_true, Bool.not_eq_true'] at agree
    have sat := ihb (valid.part b) agree.1.1.2 (iha (valid.part a) agree.1.1.1 sat coded okA)
      (fun σ known => coded σ known.1) okB
    exact (sat.compare ok valid h.scope fun σ known => ⟨known.1.2, known.2⟩).mono
      fun σ known => ⟨known.1.1.1, by simp [known.2, type, Kind.amount, Kind.ordered, Rat.intCast_natCast]⟩
  case round mode a grid _ _ ih =>
    obtain ⟨built, okA, model, ok, rfl⟩ := ok
    obtain ⟨hasA, ordered, pos, -⟩ := Ty.of_roundsTo agree
    have sat := ih (valid.part a) hasA sat coded okA
    rw [Kind.amount_ordered ordered] at sat
    exact (sat.round ok (fun σ known => known.2) (Extent.Holds.mem_codes (holds.2 _ rfl) pos)).mono
      fun σ known => ⟨known.1.1, by rw [Form.eval_var, known.2]; exact (Kind.amount_ordered ordered (.num _)).symm⟩
  case allocate t c s =>
    obtain ⟨model, ok, rfl⟩ := ok
    have mem := (holds.2 _ rfl).mem_whole
    exact (sat.declare ok _ fun σ _ is => Variable.holds_plain (is ▸ mem)).mono
      fun σ known =>
        ⟨known.1, by rw [Form.eval_var, Rat.mul_one, known.2]; exact (Kind.amount_ordered holds.1 (.num _)).symm⟩
  case branch test a b iht iha ihb =>
    obtain ⟨tested, okT, yes, okA, no, okB, ok⟩ := ok
    conditions agree
    obtain ⟨hasT, bool, hasA, hasB, agrees⟩ := agree
    have same := Ty.kind_of_agrees agrees
    have kind : ((branch test a b).static slots.scope).type.kind = _ := Op.kind_type .add same
    have sat := ihb (valid.part b) hasB
      (iha (valid.part a) hasA (iht (valid.part test) hasT sat coded okT) (fun σ known => coded σ known.1) okA)
      (fun σ known => coded σ known.1.1) okB
    obtain ⟨truth, is⟩ := Ty.eq_bool ((valid.part test).holds h.scope).1 bool hasT
    refine (Built.select_sound sat ok holds (Ty.not_absent holds.1 present) ?_).mono
      fun σ known => ⟨known.1.1.1.1, known.2⟩
    rintro σ ⟨⟨⟨-, valueT⟩, valueA⟩, valueB⟩
    rw [bool, is] at valueT
    rw [kind, eval, is]
    cases truth
    · exact ⟨_, .tail _ (.head _), ⟨Box.holds_nil, Cmp.eq_facts (valueT.trans Form.eval_const.symm)⟩, same ▸ valueB⟩
    · exact ⟨_, .head _, ⟨Box.holds_nil, Cmp.eq_facts (valueT.trans Form.eval_const.symm)⟩, valueA⟩
  case convert a factor _ ih =>
    obtain ⟨built, ok, rfl⟩ := ok
    conditions agree
    refine (ih (valid.part a) agree.1 sat coded ok).mono fun σ known =>
      ⟨known.1, .trans ?_ (Kind.amount_ordered holds.1 (.num _)).symm⟩
    rw [Form.eval_scale, known.2, Kind.amount_ordered agree.2.1]; exact Rat.mul_comm ..
  case quotient mode a b grid _ _ iha ihb =>
    obtain ⟨left, okA, right, okB, model, ok, rfl⟩ := ok
    conditions agree
    obtain ⟨rounds, hasB, scalar, -⟩ := agree
    obtain ⟨hasA, ordered, pos, -⟩ := Ty.of_roundsTo rounds
    have sat := ihb (valid.part b) hasB (iha (valid.part a) hasA sat coded okA) (fun σ known => coded σ known.1) okB
    rw [Kind.amount_ordered ordered, Kind.amount_ordered (Kind.ordered_of_scalar scalar)] at sat
    have mem := Extent.Holds.mem_codes (holds.2 _ rfl) pos
    refine (sat.declare ok _ fun σ known is => ⟨is ▸ mem, nofun, by simp, nofun, ?_, nofun⟩).mono fun σ known =>
      ⟨known.1.1.1, by rw [Form.eval_var, known.2]; exact (Kind.amount_ordered ordered (.num _)).symm⟩
    rintro _ _ _ _ ⟨⟩
    exact ⟨pos, by rw [known.1.2, known.2]; exact is⟩
  case remainder a modulus ih =>
    obtain ⟨built, okA, model, ok, rfl⟩ := ok
    conditions agree
    obtain ⟨hasA, number, one, pos⟩ := agree
    have ordered : (a.type slots.scope).kind.ordered = true := congrArg Kind.ordered number
    have inside := ((valid.part a).holds h.scope).number ordered hasA
    obtain ⟨n, whole⟩ := inside.whole one
    have sat := ih (valid.part a) hasA sat coded okA
    rw [Kind.amount_ordered ordered] at sat
    refine (sat.remainder ok pos (fun σ known => known.2.trans whole) (whole ▸ inside)).mono fun σ known =>
      ⟨known.1.1, ?_⟩
    rw [Form.eval_var, Rat.mul_one, known.2, eval, whole, remainder_int n pos]; rfl
  case root a ih =>
    obtain ⟨built, okA, model, ok, rfl⟩ := ok
    conditions agree
    have sat := ih (valid.part a) agree.1 sat coded okA
    rw [Kind.amount_ordered (Kind.ordered_of_scalar agree.2)] at sat
    have mem := (holds.2 _ rfl).mem_whole
    refine (sat.declare ok _ fun σ known is => ⟨is ▸ mem, nofun, by simp, nofun, nofun, ?_⟩).mono fun σ known =>
      ⟨known.1.1, by rw [Form.eval_var, Rat.mul_one, known.2]; rfl⟩
    rintro _ ⟨⟩
    rw [known.2]; exact is
  case orElse x fallback ih =>
    obtain ⟨built, okF, ok⟩ := ok
    conditions agree
    have same := Ty.kind_of_agrees agree.2.2
    have kind : ((orElse x fallback).static slots.scope).type.kind = (slots.scope.get x).type.kind :=
      Op.kind_type _ same
    have bound := (valid.part (.name x)).agree
    refine (Built.select_sound (ih (valid.part fallback) agree.2.1 sat coded okF) ok holds
      (Ty.not_absent holds.1 present) fun σ known => ?_).mono fun σ known => ⟨known.1.1, known.2⟩
    have code := (coded σ known.1).get bound
    rw [kind, eval]
    split <;> rename_i absent
    · exact ⟨_, .head _, ⟨by simp [code, absent], Facts.hold_nil⟩, same ▸ known.2⟩
    · exact ⟨_, .tail _ (.head _), ⟨by simpa [code] using (h.get bound).mem_present.mpr absent, Facts.hold_nil⟩,
        Slots.eval_form h (coded σ known.1) bound absent⟩
  case rank a values ih =>
    obtain ⟨hasA, name, kind⟩ := of_rank agree
    have listed : a.eval env ∈ (Kind.enum name values).listed := Ty.mem_enum ((valid.part a).holds h.scope).1 kind hasA
    refine (ih (valid.part a) hasA sat coded ok).mono fun σ known => ⟨known.1, known.2.trans ?_⟩
    rw [kind, Kind.amount, Kind.code_eq, if_pos listed]
    exact congrArg Nat.cast (Nat.zero_add _)

end Rulec
