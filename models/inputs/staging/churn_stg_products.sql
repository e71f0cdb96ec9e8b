{{ churn_stage('products') }}
