(define (problem door) (:domain sealed) (:init) (:goal (and (lit) (open))))
