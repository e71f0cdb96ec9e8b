{{ churn_stage('eligibility', required={'customer_id': 'id', 'treatment': 'id'}) }}
