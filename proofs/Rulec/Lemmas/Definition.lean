import Rulec.Check.Definition
import Rulec.Lemmas.Expr
import Rulec.Lemmas.Tree

/-! A checked definition is safe, and its variable has the code of its value. -/

namespace Rulec

variable {σ : Assignment} {m m' : Model} {P : Assignment → Prop} {slots : Slots} {env : Env}
    {ev : Evidence} {d : Definition}

theorem Evidence.refuted {key facts} (ok : ev.refutes m key facts = .ok ()) (holds : m.Holds σ) :
    ¬Facts.Hold facts σ := by
  rw [Evidence.refutes] at ok; unpack ok
  obtain ⟨tree, -, ok⟩ := ok
  exact fun h => holds.refuted ok ⟨Box.holds_nil, h⟩

theorem Evidence.not_lt {key a b} (ok : ev.refutes m key (Cmp.lt.facts a b) = .ok ()) (holds : m.Holds σ) :
    b.eval σ ≤ a.eval σ :=
  Rat.not_lt.mp fun h => Evidence.refuted ok holds (Cmp.lt_facts h)

theorem Definition.holds {scope} (valid : d.expr.Valid scope env) (h : scope.Holds env)
    (typed : (d.expr.type scope).defines d.type = true) :
    (d.static scope).Holds (d.expr.eval env) ∧ (d.static scope).possible (d.expr.eval env) = true := by
  refine ⟨⟨Ty.admits_of_defines typed (valid.holds h).1, (valid.holds h).2⟩, ?_⟩
  have agree := valid.agree
  simp only [Definition.static]
  split <;> try rfl
  · rename_i is; rw [is] at agree ⊢; exact (h.get agree).2
  · rename_i is; simp [is, Expr.eval]

variable [Strings]

theorem checkAllocation_sound {k t c s} (state : State slots m env P) (ok : checkAllocation slots m ev k t c s = .ok ())
    (typed : (Expr.allocate t c s).wellTyped slots.scope = true) :
    CanAllocate (env t).number (env c).number (env s).number := by
  obtain ⟨σ, holds, -, coded⟩ := state.sat.witness
  simp only [Expr.wellTyped, Expr.parts, List.all_cons, Expr.operandsAgree, Bool.and_eq_true,
    Bool.not_eq_true'] at typed
  obtain ⟨⟨⟨nt, nc, ns, -⟩, -⟩, bt, bc, bs, -⟩ := typed
  rw [← Slots.eval_number state.hold coded bt (Kind.ordered_of_numeric nt.2) nt.1,
    ← Slots.eval_number state.hold coded bc (Kind.ordered_of_numeric nc.2) nc.1,
    ← Slots.eval_number state.hold coded bs (Kind.ordered_of_numeric ns.2) ns.1]
  rw [checkAllocation] at ok; unpack ok
  obtain ⟨total, part, whole, share⟩ := ok
  exact ⟨by simpa using Evidence.not_lt total holds, by simpa using Evidence.not_lt part holds,
    Rat.not_le.mp fun h => Evidence.refuted whole holds (Cmp.le_facts (by simpa using h)), Evidence.not_lt share holds⟩

theorem checkClaim_sound {known x slot low high v} (ok : checkClaim m ev known x slot low high = .ok ())
    (holds : m.Holds σ) (lemmas : Facts.Hold known σ)
    (h : slot.Holds v) (coded : σ x = slot.code v) : ∃ q, v = .num q ∧ low ≤ q ∧ q ≤ high := by
  rw [checkClaim] at ok; unpack ok
  obtain ⟨⟨ordered, present⟩, below, above⟩ := ok
  have present := Ty.not_absent h.static.1 (by simpa using present)
  have is := Ty.eq_num h.static.1 ordered present
  have value := (h.eval_form present coded).trans (Kind.amount_ordered ordered v)
  have inside := h.static.2 _ is
  have not_lt {key a b} (ok : ev.refutes m key (Cmp.lt.facts a b ++ known) = .ok ()) : b.eval σ ≤ a.eval σ :=
    Rat.not_lt.mp fun h => Evidence.refuted ok holds (Facts.hold_append.mpr ⟨Cmp.lt_facts h, lemmas⟩)
  refine ⟨_, is, ?_, ?_⟩
  · split at below
    · exact Rat.le_trans ‹_› inside.1
    · simpa [value] using not_lt below
  · split at above
    · exact Rat.le_trans inside.2.1 ‹_›
    · simpa [value] using not_lt above

theorem checkOnStep_sound {x slot unit q} (ok : checkOnStep m ev x slot unit = .ok ())
    (sat : m.Sat fun σ => σ x = slot.code (.num q)) (h : slot.Holds (.num q)) : Multiple q unit := by
  have ordered : slot.kind.ordered = true := h.static.1
  obtain ⟨low, high, -⟩ := h.static.2 q rfl
  rw [checkOnStep] at ok
  split at ok <;> rename_i plain
  · simp only [ordered, Bool.not_true, Bool.false_or, Bool.or_eq_true, Bool.and_eq_true, decide_eq_true_eq] at plain
    rcases plain with coarser | ⟨point, multiple⟩
    · exact h.multiple.trans (.of_test coarser)
    · exact (Rat.le_antisymm low (point ▸ high)) ▸ .of_test multiple
  unpack ok
  obtain ⟨pos, model, declared, tree, -, ok⟩ := ok
  have below : (q / unit).floor * unit ≤ q := (le_floor_div pos).mp (Int.le_refl _)
  have above : ¬((q / unit).floor + 1 : Int) * unit ≤ q := fun le => by have := (le_floor_div pos).mpr le; omega
  obtain ⟨σ, holds, coded, count⟩ := (sat.declare declared (q / unit).floor fun σ _ (is : σ (x ++ "#steps") = _) =>
    Variable.holds_plain (is ▸ IntSet.mem_range.mpr
      ⟨Rat.floor_monotone (div_le_div pos low), Rat.floor_monotone (div_le_div pos high)⟩)).witness
  have value : (slot.form x).eval σ = q := (h.eval_form (by simp) coded).trans (Kind.amount_ordered ordered _)
  refine ⟨(q / unit).floor, Classical.byContradiction fun off => holds.refuted ok ⟨?_, Facts.hold_append.mpr ?_⟩⟩
  · simpa [coded] using h.mem_present.mpr (by simp)
  · rw [Rat.intCast_add] at above
    constructor <;> refine Cmp.facts_hold (decide_eq_true ?_)
    all_goals simp only [Form.eval_sub, Form.eval_var, Form.eval_const, value, count]; grind

/-- A copy of a name has the name's codes. -/
theorem Slot.Holds.code_copy {a b : Slot} {v} (h : a.Holds v) (types : a.static.type.defines b.static.type = true)
    (extent : b.static.extent = a.static.extent) (step : b.step = a.step) : b.code v = a.code v := by
  rcases Ty.kind_of_defines types with same | ⟨oa, ob⟩
  · cases v <;> simp [Slot.code, Slot.bottom, Slot.kind, same, extent, step]
  · by_cases absent : v = .absent
    · simp [absent, Slot.code, Slot.bottom, Slot.kind, oa, ob, extent, step]
    · rw [Ty.eq_num h.static.1 oa absent]; simp [Slot.code, step]

theorem Slot.Holds.mem_narrowed {s : Slot} {v} (h : s.Holds v) {set : IntSet} (mem : s.code v ∈ set) (narrow : Bool) :
    s.code v ∈ if narrow then s.orAbsent [set] else s.domain := by
  split
  · exact h.mem_orAbsent fun _ => ⟨_, .head _, mem⟩
  · exact h.mem_domain

omit [Strings] in
theorem Slot.holds_unordered {static : Static} {v} (h : static.Holds v) (unordered : static.type.kind.ordered = false) :
    Slot.Holds ⟨static, 1⟩ v :=
  ⟨h, (by decide : (0 : Rat) < 1), Ty.number_zero h.1 unordered ▸ .zero⟩

theorem Definition.build_sound {step} (hold : slots.Hold env) (sat : m.Sat P) (coded : ∀ σ, P σ → slots.Coded env σ)
    (valid : d.expr.Valid slots.scope env) (typed : (d.expr.type slots.scope).defines d.type = true)
    (ok : d.build slots m = .ok (step, m')) :
    Slot.Holds ⟨d.static slots.scope, step⟩ (d.expr.eval env)
      ∧ m'.Sat fun σ => P σ ∧ σ d.name = Slot.code ⟨d.static slots.scope, step⟩ (d.expr.eval env) := by
  have holds := (Definition.holds valid hold.scope typed).1
  have type : (d.static slots.scope).type = d.type := rfl
  have extent : (d.static slots.scope).extent = d.expr.extent slots.scope := rfl
  have agree := valid.agree
  rw [Definition.build] at ok
  generalize d.static slots.scope = static at *
  generalize d.expr = e at *
  rw [← type] at typed
  split at ok <;> unpack ok
  next x =>
    obtain ⟨operand, found, model, ok, rfl, rfl⟩ := ok
    have old := hold.get agree
    have new : Slot.Holds ⟨static, (slots.get x).step⟩ (env x) := ⟨holds, old.pos, old.multiple⟩
    have same := old.code_copy (b := ⟨static, (slots.get x).step⟩) (slots.scope_get x ▸ typed)
      (slots.scope_get x ▸ extent) rfl
    have sat := sat.learn (Q := fun σ => P σ ∧ σ x ∈ operand.domain) fun σ holds known =>
      have ⟨name, holds⟩ := holds.find found; ⟨known, name ▸ holds.domain⟩
    have value σ (known : P σ) := ((coded σ known).get agree).trans same.symm
    refine ⟨new, ((sat.declare ok _ fun σ known (is : σ d.name = _) => Variable.holds_plain
      (is ▸ new.mem_narrowed (value σ known.1 ▸ known.2) _)).assume fun σ known => Cmp.eq_facts ?_).mono fun σ known =>
        ⟨known.1.1, known.2⟩⟩
    rw [Form.eval_var, Form.eval_var, value σ known.1.1, known.2]
  next v _ _ =>
    obtain ⟨⟨pos, multiple⟩, model, ok, rfl, rfl⟩ := ok
    have new : Slot.Holds ⟨static, gcdOf [v.number]⟩ v := ⟨holds, pos, .of_test multiple⟩
    refine ⟨new, (sat.declare ok _ fun σ _ (is : σ d.name = _) => Variable.holds_plain
      (is ▸ new.mem_narrowed (IntSet.mem_point.mpr rfl) _)).assume fun σ known => Cmp.eq_facts ?_⟩
    rw [Form.eval_var, Form.eval_const, Rat.mul_one, known.2]
  next x pairs image =>
    obtain ⟨total, model, ok, rfl, rfl⟩ := ok
    simp only [Expr.operandsAgree, Bool.and_eq_true, Bool.not_eq_true'] at agree
    obtain ⟨⟨enum, unordered⟩, -⟩ := agree
    have bound := (valid.part (.name x)).agree
    have admits := (hold.get bound).static.1
    have new := Slot.holds_unordered holds (by rcases Ty.kind_of_defines typed with h | h <;> simp_all [Expr.type])
    refine ⟨new, sat.declare ok _ fun σ known (is : σ d.name = _) => Variable.holds_choice (is ▸ new.mem_domain) ?_⟩
    refine ⟨_, List.mem_map_of_mem (a := (env x, (Expr.remap x pairs image).eval env)) ?_,
      by simp [is, (coded σ known).get bound], Facts.hold_nil⟩
    rw [Slots.scope_get] at enum
    split at enum <;> try contradiction
    have total := List.all_eq_true.mp total _ (Ty.mem_values admits ‹_›)
    rw [Expr.eval]
    cases found : pairs.lookup (env x) with
    | some w => exact List.mem_append_left _ (mem_of_lookup found)
    | none =>
      have absent : env x = .absent := by simpa [found] using total
      rw [absent] at admits ⊢
      simp [show (slots.get x).static.type.optional = true from admits]
  next op a b =>
    obtain ⟨left, okA, right, okB, model, ok, rfl, rfl⟩ := ok
    simp only [Expr.operandsAgree, Bool.and_eq_true, Bool.not_eq_true'] at agree
    have kind : static.type.kind = .bool :=
      ((Ty.kind_of_defines typed).resolve_right (by simp [Expr.type, Kind.ordered])).symm
    have sat := Expr.build_sound hold (valid.part b) agree.1.1.2
      (Expr.build_sound hold (valid.part a) agree.1.1.1 sat coded okA)
      (fun σ known => coded σ known.1) okB
    refine ⟨Slot.holds_unordered holds (by rw [kind]; rfl),
      (sat.compare ok valid hold.scope fun σ known => ⟨known.1.2, known.2⟩).mono
      fun σ known => ⟨known.1.1.1, known.2.trans ?_⟩⟩
    cases op <;> simp [Expr.eval, Slot.code, Slot.kind, kind]
  next =>
    obtain ⟨built, okE, ⟨present, pos, onStep⟩, model, ok, rfl, rfl⟩ := ok
    rw [Bool.not_eq_true'] at present
    have sat := Expr.build_sound hold valid present sat coded okE
    have amount : (e.type slots.scope).kind.amount (e.eval env) = static.type.kind.amount (e.eval env) := by
      rcases Ty.kind_of_defines typed with same | ⟨one, other⟩
      · rw [same]
      · rw [Kind.amount_ordered one, Kind.amount_ordered other]
    rw [amount] at sat
    have new : Slot.Holds ⟨static, built.form.step⟩ (e.eval env) :=
      have ⟨σ, _, _, value⟩ := sat.witness; Slot.holds_of_form holds pos onStep value
    refine ⟨new, ((sat.declare ok _ fun σ _ (is : σ d.name = _) => Variable.holds_plain (is ▸ new.mem_domain)).assume
      fun σ known => Cmp.eq_facts ?_).mono fun σ known => ⟨known.1.1, known.2⟩⟩
    exact (new.eval_form (Ty.not_absent (valid.holds hold.scope).1 present) known.2).trans known.1.2.symm

theorem Definition.check_sound {known bound} (state : State slots m env P)
    (lemmas : ∀ σ, slots.Coded env σ → Facts.Hold known σ) (ok : d.check ev known slots m = .ok (bound, m')) :
    State (slots.add bound) m' (extend env [(d.name, d.expr.eval env)]) P ∧ (Item.define d).Safe slots.scope env := by
  rw [Definition.check] at ok; unpack ok
  obtain ⟨-, typed, -, fits, allocations, ⟨step, model⟩, built, claim, onStep, rfl, rfl⟩ := ok
  rw [Item.wellTyped, Bool.and_eq_true] at typed
  have valid : d.expr.Valid slots.scope env := Expr.valid_of typed.1 fun t c s mem => by
    obtain ⟨k, found⟩ := List.getElem?_of_mem mem
    obtain ⟨p, part, is⟩ := List.mem_filterMap.mp mem
    split at is <;> cases is
    exact checkAllocation_sound state (allocations ((t, c, s), k) (List.mem_zipIdx_iff_getElem?.mpr found))
      (List.all_eq_true.mpr fun q inner => List.all_eq_true.mp typed.1 q (Expr.parts_trans part inner))
  obtain ⟨new, sat⟩ := Definition.build_sound state.hold state.sat (fun _ => And.right) valid typed.2 built
  refine ⟨State.bind state.hold [()] (fun _ => d.name) (fun _ => ⟨d.static slots.scope, step⟩)
    (fun _ => d.expr.eval env)
    (fun _ _ => ⟨new, (Definition.holds valid state.hold.scope typed.2).2⟩)
      (sat.mono fun σ known => ⟨known.1, fun _ _ => known.2⟩),
    valid.safe state.hold.scope fits, fun range mem => ?_, fun binding q is => ?_⟩
  · obtain ⟨σ, holds, earlier, coded⟩ := sat.witness
    exact checkClaim_sound (claim range (Option.mem_toList.mpr mem)) holds (lemmas σ earlier.2) new coded
  · rw [if_pos binding] at onStep
    exact checkOnStep_sound onStep (sat.mono fun _ known => is ▸ known.2) (is ▸ new)

end Rulec
